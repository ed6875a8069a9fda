// Reads a file, pipe or socket into a window that can look ahead and step back.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>

namespace startrail {

struct InputOptions {
  int cancel = -1;  // reading ends early once this descriptor becomes readable
  // Where to start in a file. The descriptor's own offset is then left alone.
  std::optional<uint64_t> start = {};
  std::function<void(std::string_view)> on_read = {};  // gets each byte once
};

class InputBuffer {
 public:
  static constexpr size_t kMaxStepBack = size_t{1} << 20;

  InputBuffer(int descriptor, InputOptions options);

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
  const InputOptions options_;
  const std::unique_ptr<char[]> window_;  // NOLINT(modernize-avoid-c-arrays)
  uint64_t window_offset_ = options_.start.value_or(0);
  size_t position_ = 0;
  size_t size_ = 0;
  bool ended_ = false;
  int error_ = 0;
};

}  // namespace startrail
