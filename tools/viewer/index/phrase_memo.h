// A phrase of the flow does the same each time that it starts on the same frames in the same
// calling contexts. This notes once what the scanner counts for such a case. Further runs then only
// move the stack and look at the sites that have had several targets, and the counts are multiplied
// out.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory_resource>
#include <optional>
#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "proto/flow_decoder.h"
#include "tools/viewer/index/packed_chunk.h"
#include "tools/viewer/index/segment.h"

namespace startrail::viewer {

// The last event of one kind at a site.
struct Target {
  static constexpr Key kNone = UINT32_MAX;

  uint64_t id = 0;
  Key key = kNone;
  bool varies = false;
  uint8_t visit = 0;  // a guess at its place among those of the case that is being noted
};

// Where one thread stands.
struct ThreadStack {
  FlowDecoder::State& state;
  std::vector<Key>& contexts;  // one for each frame
  size_t& least_depth;         // goes down with the stack
  Lane lane;
};

class PhraseMemo {
 public:
  // The counters are by series. It asks to be cleared once it has taken about `memory` bytes.
  PhraseMemo(const FlowTables& tables, std::vector<Counter>& counters, Mark& mark, size_t memory)
      : tables_(tables), counters_(counters), mark_(mark), memory_limit_(memory) {}

  // The book must last until the next call.
  void Use(const PhraseBook& book);
  // Runs phrases from the front, of up to `room` words in all, and takes them off both. Stops at
  // one that the scanner has to feed; if noting() is then true, EndNote must follow that.
  void Repeat(std::span<const uint16_t>& phrases, uint64_t& room, const ThreadStack& thread);

  bool noting() const { return noting_; }
  void NoteCount(SeriesId series, Key key, uint64_t amount);
  // Comes after the target has changed. Gives false if the phrase has been there before.
  bool NoteFirstVisit(Target& target, SeriesId misses);
  // The phrase depends on more than its case tells.
  void Abandon() { noting_ = false; }
  void EndNote(const ThreadStack& thread);
  // A target has changed for the first time.
  void Vary(Target& target) {
    target.varies = true;
    ++epoch_;
  }

  // Adds the lane's runs since the last time to the counters.
  void PayOut(Lane lane);
  std::optional<Lane> AnyUnpaidLane() const;
  bool full() const { return memory_ > memory_limit_; }
  // All must have been paid out.
  void Clear();

 private:
  struct Place {
    Token last = 0;
    Key context = 0;
  };
  struct NewFrame {
    MethodId method = MethodId::kNone;
    Place place;
  };
  struct Visit {
    Target* target = nullptr;
    uint64_t last_id = 0;
    Key first = 0;
    Key last = 0;
    SeriesId misses = 0;
    uint32_t missed = 0;  // by the first event, in the runs that are unpaid
  };
  struct Cell {
    uint32_t counter = 0;  // the key, and the series in the low bits
    uint32_t amount = 0;
  };
  // In memory, its frames before and after, its visits and its cells follow it.
  struct Case {
    uint64_t checksum = 0;
    uint64_t operands_before = 0;  // those that the decoder waits for
    uint64_t operands_after = 0;
    uint64_t runs = 0;
    uint64_t bytes = 0;
    uint32_t bytecodes = 0;
    Lane lane = 0;
    uint32_t epoch = 0;  // when the visits that vary were last moved to the front
    uint16_t cells = 0;
    uint8_t calls = 0;
    uint8_t frames_before = 0;
    uint8_t frames_after = 0;
    uint8_t visits = 0;
    uint8_t varying = 0;

    Place* before() { return reinterpret_cast<Place*>(this + 1); }
    NewFrame* after() { return reinterpret_cast<NewFrame*>(before() + frames_before); }
    Visit* visit() { return reinterpret_cast<Visit*>(after() + frames_after); }
    Cell* cell() { return reinterpret_cast<Cell*>(visit() + visits); }
  };
  struct Phrase {
    uint64_t checksum = 0;  // of its words, so that cases outlast a book
    Case* latest = nullptr;
    uint8_t length = 0;         // 0 until it has been studied
    uint8_t frames_before = 0;  // that it looks at; 0 if it has an unusual word
    uint8_t frames_after = 0;   // that take their place
  };
  struct Sightings {
    Case* noted = nullptr;
    uint32_t count = 0;
  };

  void Study(Phrase& phrase, std::span<const uint32_t> words) const;
  static bool Suits(Case& known, const ThreadStack& thread);
  Case* Find(const Phrase& phrase, const ThreadStack& thread);
  void StartNote(const Phrase& phrase, const ThreadStack& thread, Sightings& sightings);
  void Run(Case& known, const ThreadStack& thread);

  const FlowTables& tables_;
  std::vector<Counter>& counters_;
  Mark& mark_;
  const size_t memory_limit_;
  size_t memory_ = 0;
  uint32_t epoch_ = 1;

  const PhraseBook* book_ = nullptr;
  uint64_t book_number_ = 0;
  std::vector<Phrase> phrases_;
  absl::flat_hash_map<uint64_t, Sightings> sightings_;  // by a hash of the case
  std::pmr::monotonic_buffer_resource cases_;
  std::map<Lane, std::vector<Case*>> unpaid_;

  // The case that is being noted.
  bool noting_ = false;
  Case draft_;
  Sightings* draft_sightings_ = nullptr;
  Mark draft_start_{};
  size_t frames_below_ = 0;
  std::vector<Place> before_;
  std::vector<Visit> visits_;
  std::vector<Cell> cells_;
  std::array<uint8_t, 512> cell_guesses_{};  // by a hash of the counter
};

}  // namespace startrail::viewer
