// Reads a file, pipe or socket into a window that can look ahead and step back.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

namespace startrail {

class InputBuffer {
 public:
  static constexpr size_t kMaxStepBack = size_t{1} << 20;

  // Reading ends early once `cancel`, unless it is -1, becomes readable.
  InputBuffer(int descriptor, int cancel);

  // The bytes at hand from offset() on, after waiting for `wanted` of them (64 KiB at most).
  // Fewer mean that the input has ended.
  std::string_view Peek(size_t wanted);
  void Skip(size_t size) { position_ += size; }
  // Goes back to `offset`, or as near to it as the window reaches.
  void StepBackTo(uint64_t offset);

  uint64_t offset() const { return window_offset_ + position_; }
  // The errno of the read that ended the input, if one did.
  int error() const { return error_; }

 private:
  bool Fill();

  const int descriptor_;
  const int cancel_;
  const std::unique_ptr<char[]> window_;  // NOLINT(modernize-avoid-c-arrays)
  uint64_t window_offset_ = 0;
  size_t position_ = 0;
  size_t size_ = 0;
  bool ended_ = false;
  int error_ = 0;
};

}  // namespace startrail
