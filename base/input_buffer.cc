#include "base/input_buffer.h"

#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <utility>

namespace startrail {
namespace {

constexpr size_t kReadBytes = size_t{256} << 10;
constexpr size_t kWindowBytes = 8 * InputBuffer::kMaxStepBack;

}  // namespace

InputBuffer::InputBuffer(int descriptor, InputOptions options)
    : descriptor_(descriptor), options_(std::move(options)), window_(new char[kWindowBytes]) {}

std::string_view InputBuffer::Peek(size_t wanted) {
  while (size_ - position_ < wanted && !ended_) ended_ = !Fill();
  return {window_.get() + position_, size_ - position_};
}

void InputBuffer::StepBackTo(uint64_t offset) {
  position_ = std::max(offset, window_offset_) - window_offset_;
}

bool InputBuffer::Fill() {
  if (size_ + kReadBytes > kWindowBytes) {
    const size_t forgotten = position_ - kMaxStepBack;
    std::memmove(window_.get(), window_.get() + forgotten, size_ - forgotten);
    window_offset_ += forgotten;
    position_ -= forgotten;
    size_ -= forgotten;
  }
  std::array<pollfd, 2> waits{{{descriptor_, POLLIN, 0}, {options_.cancel, POLLIN, 0}}};
  ssize_t size = poll(waits.data(), waits.size(), -1);
  if (waits[1].revents != 0) return false;
  char* const end = window_.get() + size_;
  if (size > 0) {
    size = options_.start ? pread(descriptor_, end, kReadBytes, window_offset_ + size_)
                          : read(descriptor_, end, kReadBytes);
  }
  if (size < 0) {
    if (errno == EINTR || errno == EAGAIN) return true;
    error_ = errno;
    return false;
  }
  if (options_.on_read) options_.on_read({end, end + size});
  size_ += size;
  return size > 0;
}

}  // namespace startrail
