// Takes an export's bytes, up to a limit. Without a file it is a rehearsal, and only counts them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "tools/output/output_file.h"

namespace startrail {

class ExportOutput {
 public:
  ExportOutput(OutputFile* file, uint64_t limit) : file_(file), limit_(limit) {}

  bool is_rehearsal() const { return file_ == nullptr; }
  bool too_large() const { return size_ > limit_; }
  // Stop early once this is false.
  bool ok() const { return !too_large() && (file_ == nullptr || file_->ok()); }

  bool Write(std::string_view bytes) {
    Charge(bytes.size());
    return Emit(bytes);
  }

  // The two halves of Write, for a format whose size is settled before its bytes are.
  void Charge(uint64_t size) { size_ += size; }
  bool Emit(std::string_view bytes) {
    if (file_ != nullptr && ok()) buffer_ += bytes;
    if (buffer_.size() >= kBufferSize) Flush();
    return ok();
  }

  void Flush() {
    if (file_ != nullptr && ok()) file_->Write(buffer_);
    buffer_.clear();
  }

  // The time of an event that is about to be written, so that a refusal can name a window.
  void At(uint64_t nanos) {
    if (too_large()) return;
    earliest_ = std::min(earliest_, nanos);
    latest_ = nanos;
  }
  uint64_t earliest() const { return earliest_; }
  uint64_t latest() const { return latest_; }

  // For an operation that learns only as it ends that the export is not to be kept.
  void Refuse(const absl::Status& status) { refusal_.Update(status); }
  const absl::Status& refusal() const { return refusal_; }

  // For stderr, once the export is written.
  void Note(std::string note) { notes_.push_back(std::move(note)); }
  const std::vector<std::string>& notes() const { return notes_; }

 private:
  static constexpr size_t kBufferSize = size_t{1} << 16;

  OutputFile* file_;
  uint64_t limit_;
  uint64_t size_ = 0;
  uint64_t earliest_ = UINT64_MAX;
  uint64_t latest_ = 0;
  std::string buffer_;
  absl::Status refusal_;
  std::vector<std::string> notes_;
};

}  // namespace startrail
