// Writes stored bytes to the destination, and moves from part to part. Only for the writer thread.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "agent/buffers/memory_meter.h"
#include "agent/sinks/destination.h"
#include "agent/sinks/output_options.h"
#include "base/byte_sink.h"

namespace startrail {

// Waits for a slow reader, or in dropping mode keeps a backlog. After a failure it does nothing.
class Sink final : public ByteSink {
 public:
  Sink(Destination destination, const OutputOptions& options, MemoryMeter& meter);

  void Write(std::string_view bytes) override;
  void Flush();
  // Flushes all. In dropping mode it gives up on a reader that has stopped.
  void Drain();
  void NextPart();
  // Lets the reader of a stream see its end. A file stays open, and so stays locked.
  void HangUp();
  void Close();
  void Fail(const absl::Status& status) { status_.Update(status); }

  const absl::Status& status() const { return status_; }
  size_t backlog() const { return pending_.size() - sent_; }

 private:
  // Returns how much was written. Waits each time for up to `patience_millis`; -1 has no limit.
  size_t Send(std::string_view bytes, int patience_millis);
  void SendPending(int patience_millis);

  Destination destination_;
  const uint64_t keep_parts_;
  const bool never_waits_;
  MemoryMeter& meter_;
  uint64_t part_ = 1;
  std::string pending_;
  size_t sent_ = 0;       // of pending_
  size_t unoffered_ = 0;  // bytes that came since the last try to send
  absl::Status status_;
};

}  // namespace startrail
