// Reads a trace front to back, whatever state it is in, and again from any item that it has given.
//
//   absl::StatusOr<std::unique_ptr<TraceReader>> reader = TraceReader::Open("run.trail");
//   while (const TraceItem* item = (*reader)->Next()) {
//     if (const Chunk* chunk = std::get_if<Chunk>(item)) chunk->Walk(on_words, on_record);
//   }
//   if ((*reader)->summary().integrity != Integrity::kWhole) ...
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "absl/status/statusor.h"
#include "proto/container/trace.h"

namespace startrail {

// Something is missing here, so every thread's stack is unknown until a Checkpoint gives it. What
// follows may refer to entities and tables that were lost, and may repeat those that were not.
struct Gap {};

using TraceItem = std::variant<Chunk, Checkpoint, Gap>;

enum class Integrity : uint8_t { kWhole, kCut, kDamaged };

// Final once Next has returned null.
struct ReadSummary {
  Integrity integrity = Integrity::kWhole;
  // Why it is not whole: one line each, with the file and byte offset, or the missing part.
  std::vector<std::string> problems;
  // Only some parts of a split trace were read, by request or because of keep=. That is no fault,
  // but the footer's totals cover more than was read. If the first part is not among them, this
  // is set from the start.
  bool partial = false;
  uint64_t first_part = 0;  // 0 if the trace is not split
  uint64_t last_part = 0;
  std::optional<TraceFooter> footer;  // if the end of the run was read
  Compression compression = Compression::kZstd;
  uint64_t stored_bytes = 0;
  uint64_t raw_bytes = 0;  // after decompression
};

// Where an item is. A chunk may repeat segments that earlier chunks spelt out, so this names the
// latest chunk that needs none before it, and counts items from there. See docs/design/seeking.md.
struct ReadPosition {
  uint64_t file = 0;             // among those of the trace, from 0
  uint64_t offset = 0;           // of the chunk's frame, or of its packet without compression
  uint64_t offset_in_frame = 0;  // of the packet, after decompression
  uint64_t checksum = 0;         // of the packet
  uint64_t unread = 0;  // bytes of the packet from the chunk on; 0 for the start of the trace
  uint64_t items = 0;   // to pass over, that chunk among them
  uint64_t part = 0;
  uint64_t repeats = 0;  // whether the entities that parts repeat are wanted
};

struct ReadOptions {
  bool only_this_part = false;
  // Called with the address once a socket listens, before waiting for the traced program.
  std::function<void(std::string_view address)> on_listening;
  // Called for each packet and at the end, with stored bytes. The total of a stream is 0.
  std::function<void(uint64_t done, uint64_t total)> on_progress = {};
  // Saves a pipe's or a socket's bytes in a temporary file, so that ReadFrom works on them too.
  bool save_stream = false;
};

struct TraceIdentity {
  std::string path;          // of the file, or what the parts that are read are named after
  uint64_t fingerprint = 0;  // differs after any change to the files
};

class TraceReader {
 public:
  // `trace` is a file, any part of a split trace, a FIFO, "-", or unix:PATH or tcp:[HOST:]PORT to
  // listen on. Waits for the header. DataLoss means a trace that is cut or damaged before the end
  // of its header; any other error, that it cannot be opened, is no trace, or is too new.
  static absl::StatusOr<std::unique_ptr<TraceReader>> Open(std::string_view trace,
                                                           const ReadOptions& options = {});
  // Takes over `descriptor`. Messages call it `name`.
  static absl::StatusOr<std::unique_ptr<TraceReader>> OpenDescriptor(
      int descriptor, std::string_view name, const ReadOptions& options = {});

  virtual ~TraceReader() = default;

  // Records point into its schema, which lasts as long as the reader.
  virtual const TraceHeader& header() const = 0;
  // Null at the end. The item and all that it points to last until the next call. The entities
  // and tables that a part repeats are left out unless something before them was not read.
  virtual const TraceItem* Next() = 0;
  virtual const ReadSummary& summary() const = 0;

  // That of the item which Next will give.
  virtual ReadPosition position() const { return {}; }
  // Another reader, which shares the header and gives the items from that position on. Its summary
  // is true only if it starts at {}. Fails if the trace has changed, other than by growing, and for
  // a stream unless that was saved and has ended.
  virtual absl::StatusOr<std::unique_ptr<TraceReader>> ReadFrom(
      const ReadPosition& /*position*/) const {
    return absl::UnimplementedError("this reader cannot go back");
  }
  // Nothing unless the trace is in files that were opened by name.
  virtual std::optional<TraceIdentity> identity() const { return std::nullopt; }
};

}  // namespace startrail
