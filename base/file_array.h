// An array in a temporary file, for a number about each of very many things. Only the pages that
// were used since their last Release take memory.
#pragma once

#include <cstddef>
#include <type_traits>

#include "absl/status/status.h"
#include "base/file_descriptor.h"

namespace startrail {

class FileBytes {
 public:
  explicit FileBytes(size_t capacity) : capacity_(capacity) {}
  FileBytes(const FileBytes&) = delete;
  FileBytes& operator=(const FileBytes&) = delete;
  ~FileBytes();

  // Makes the bytes from `begin` to `end` usable. They start as zeros.
  absl::Status Reserve(size_t begin, size_t end);
  void Release(size_t begin, size_t end);
  char* data() const { return bytes_; }

 private:
  const size_t capacity_;
  FileDescriptor file_;
  char* bytes_ = nullptr;
};

template <typename T>
class FileArray {
  static_assert(std::is_integral_v<T>);

 public:
  explicit FileArray(size_t capacity) : bytes_(capacity * sizeof(T)) {}

  // An element may be read after any Reserve, and written after one that covers it.
  absl::Status Reserve(size_t begin, size_t end) {
    return bytes_.Reserve(begin * sizeof(T), end * sizeof(T));
  }
  // Both ends must lie at the edges of pages.
  void Release(size_t begin, size_t end) { bytes_.Release(begin * sizeof(T), end * sizeof(T)); }
  T* data() const { return reinterpret_cast<T*>(bytes_.data()); }

 private:
  FileBytes bytes_;
};

}  // namespace startrail
