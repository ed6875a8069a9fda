// An array that takes memory only for the pages that are written. Tokens are reused only at last,
// so late in a long run an array by token is huge and nearly all unused.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <type_traits>

namespace startrail {

class SparseBytes {
 public:
  // May move the bytes. New ones are zero.
  void GrowTo(size_t size);
  // Zeroes the range, and gives back each page of it that then holds only zeros.
  void Clear(size_t begin, size_t end);

  char* data() const { return bytes_.get(); }

 private:
  struct Unmap {
    size_t size;
    void operator()(char* bytes) const;
  };

  std::unique_ptr<char, Unmap> bytes_{nullptr, Unmap{0}};
};

// An element starts with all its bytes zero, which must be what T() has.
template <typename T>
class SparseArray {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  // It never shrinks. References are valid until it grows.
  void GrowTo(size_t size) {
    if (size <= size_) return;
    bytes_.GrowTo(size * kBytes);
    size_ = size;
  }
  void Clear(size_t begin, size_t end) {
    if (end = std::min(end, size_); begin < end) bytes_.Clear(begin * kBytes, end * kBytes);
  }

  T& operator[](size_t index) { return data()[index]; }
  const T& operator[](size_t index) const { return data()[index]; }
  T* data() { return reinterpret_cast<T*>(bytes_.data()); }
  const T* data() const { return reinterpret_cast<const T*>(bytes_.data()); }
  size_t size() const { return size_; }

 private:
  static constexpr size_t kBytes = sizeof(T);  // NOLINT(bugprone-sizeof-expression): any T

  SparseBytes bytes_;
  size_t size_ = 0;
};

}  // namespace startrail
