// The events of one section, held in memory so that they can be gone through in either direction.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "proto/flow_decoder.h"
#include "proto/records/record.h"

namespace startrail {

// What a thread has done, from its start.
struct ThreadWork {
  uint64_t bytecodes = 0;
  uint64_t calls = 0;

  ThreadWork operator+(ThreadWork other) const {
    return {bytecodes + other.bytecodes, calls + other.calls};
  }
  ThreadWork operator-(ThreadWork other) const {
    return {bytecodes - other.bytecodes, calls - other.calls};
  }
};

struct SectionEvent {
  // As in FlowVisitor. Beside each is what `first` and `second` hold.
  enum Kind : uint8_t {
    kEnter,    // its number in the section, among the calls of that name; the caller's position
    kInherit,  // nothing; the caller's position
    kRun,      // the instructions to skip
    kOperand,  // the two operands
    kThrow,    // whether it is caught
    kExit,     // whether by an exception
    kRecord,   // its number in the section
    kTurnEnd,
  };

  Token token : kTokenBits;  // the top frame's position; 0 if there is none
  Kind kind : 3;
  uint32_t first = 0;
  uint32_t second = 0;
};

// The events of one chunk. A checkpoint or a gap is a turn too, with only its end.
struct Turn {
  static constexpr uint32_t kNone = UINT32_MAX;

  ThreadId thread = ThreadId::kNone;
  uint32_t begin = 0;
  uint32_t previous = kNone;  // these two are the thread's turns in the section
  uint32_t next = kNone;
  uint64_t chunk = 0;  // its number in the trace
  bool restarts = false;
  std::optional<uint64_t> first_time = {};  // as FirstTimeOf gives it
  size_t least_depth = 0;  // so many frames at the bottom are the same calls throughout
  FlowDecoder::State state = {};
  ThreadWork before = {};
};

struct SectionEvents {
  Record RecordOf(const SectionEvent& event) const {
    const auto& [type, start] = records[event.first];
    return {type, std::span(values).subspan(start, type->fields.size())};
  }

  std::vector<SectionEvent> events;
  std::vector<Turn> turns;  // in the order of the trace
  std::vector<std::pair<const RecordType*, size_t>> records;
  std::vector<Value> values;
  std::deque<std::string> bytes;  // of the values
  int era = 0;
  std::shared_ptr<FlowTables> tables = {};  // of that era
};

}  // namespace startrail
