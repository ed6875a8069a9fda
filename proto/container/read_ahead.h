// Reads, decompresses and verifies the packets of a trace on a thread of its own.
#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <variant>
#include <vector>

#include "absl/status/status.h"
#include "base/file_descriptor.h"
#include "proto/container/packet_reader.h"
#include "proto/container/trace_input.h"

namespace startrail {

class ReadAhead {
 public:
  struct SourceStart {
    std::string name;
    Compression compression = Compression::kZstd;
    uint64_t file = 0;
  };
  // A source gives SourceStart, packets and damage, and InputEnd. One that cannot be opened, or is
  // no trace, ends with a status instead. Until a header has come, damage ends its source.
  using Event = std::variant<SourceStart, SoundPacket, Damage, InputEnd, absl::Status>;

  ReadAhead(std::vector<TraceInput::Source> sources, bool seen_header);
  ~ReadAhead();

  // Nothing after the last source.
  std::optional<Event> Next();
  // Lets a later packet use the memory, while it is still in the cache.
  void Recycle(PacketBody body);

 private:
  void Run(std::vector<TraceInput::Source> sources);
  // These return false once the reader has lost interest.
  bool ReadSource(TraceInput::Source source);
  bool Push(Event event);
  PacketBody TakeSpare();

  FileDescriptor cancel_;
  bool seen_header_;

  std::mutex mutex_;
  std::condition_variable has_event_;
  std::condition_variable has_room_;
  std::deque<Event> events_;
  std::vector<PacketBody> spares_;
  size_t queued_bytes_ = 0;
  bool finished_ = false;
  bool cancelled_ = false;

  std::thread thread_;
};

}  // namespace startrail
