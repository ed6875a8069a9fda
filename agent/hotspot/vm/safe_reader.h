// Copies memory that another thread may free at any moment. The kernel does the copying, through a
// pipe, so an address that is no longer mapped gives an error and not a crash.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

#include "absl/status/statusor.h"
#include "base/file_descriptor.h"

namespace startrail {

class SafeReader {
 public:
  static absl::StatusOr<SafeReader> Open();

  // Copies `bytes` from each place to `out`, one after the other. What cannot be read is zeros, and
  // what was freed may be anything. `bytes` is at most 4,096.
  void Gather(std::span<const char* const> places, size_t bytes, char* out) const;
  template <typename T>
  T Read(const void* base, uint64_t offset = 0) const {
    T value{};
    const auto* const place = std::bit_cast<const char*>(std::bit_cast<uintptr_t>(base) + offset);
    Gather({&place, 1}, sizeof(T), reinterpret_cast<char*>(&value));
    return value;
  }

 private:
  SafeReader() = default;
  // Reads all the places or none.
  bool Copy(std::span<const char* const> places, size_t bytes, char* out) const;

  FileDescriptor out_of_pipe_;
  FileDescriptor into_pipe_;
  size_t pipe_bytes_ = 0;
};

}  // namespace startrail
