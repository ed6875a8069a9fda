// Owns a file descriptor.
#pragma once

#include <unistd.h>

#include <cerrno>
#include <string>
#include <system_error>
#include <utility>

#include "absl/status/status.h"

namespace startrail {

class FileDescriptor {
 public:
  FileDescriptor() = default;
  explicit FileDescriptor(int number) : number_(number) {}
  FileDescriptor(FileDescriptor&& other) noexcept : number_(other.Release()) {}
  FileDescriptor& operator=(FileDescriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~FileDescriptor() {
    // Keeps errno, so that a failed call can be reported after its descriptor is gone.
    const int error = errno;
    if (valid()) close(number_);
    errno = error;
  }

  bool valid() const { return number_ >= 0; }
  int get() const { return number_; }
  int Release() { return std::exchange(number_, -1); }

 private:
  int number_ = -1;
};

// "WHAT: the system's words for `error`".
inline absl::Status SystemError(const std::string& what, int error = errno) {
  return absl::FailedPreconditionError(what + ": " + std::generic_category().message(error));
}

// "WHAT: the status's message".
inline absl::Status Explained(const std::string& what, const absl::Status& status) {
  return {status.code(), what + ": " + std::string(status.message())};
}

}  // namespace startrail
