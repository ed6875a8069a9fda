// Reads the numbers and records of an HPROF file, gzipped or not.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "proto/heap_dump.h"
#include "tools/heap/hprof.h"

struct gzFile_s;

namespace startrail {

// The first failure sticks, and reads then yield zeros, so that callers check once a record.
class HprofInput {
 public:
  // Reads the header. InvalidArgument means that the file is not HPROF.
  explicit HprofInput(const std::string& path);

  bool ok() const { return status_.ok(); }
  const absl::Status& status() const { return status_; }
  void Fail(std::string_view problem);
  // In the file as it is after decompression.
  uint64_t offset() const { return buffer_offset_ + at_; }
  size_t id_size() const { return id_size_; }
  bool is_android() const { return is_android_; }

  uint64_t Number(size_t bytes) {
    if (filled_ - at_ < bytes && !Fill(bytes)) return 0;
    uint64_t value = 0;
    for (size_t i = 0; i < bytes; ++i) value = value << 8 | static_cast<uint8_t>(buffer_[at_ + i]);
    at_ += bytes;
    return value;
  }
  uint32_t U4() { return static_cast<uint32_t>(Number(4)); }
  ObjectId Id() { return ObjectId{Number(id_size_)}; }
  BasicType Type();
  // Fails if there are more than 65,535 bytes, which no name in a JVM has.
  std::string Text(uint64_t bytes);
  void Skip(uint64_t bytes);

  // Of a record outside a heap dump, or of a heap dump or segment as a whole.
  struct Header {
    uint64_t start;
    uint8_t tag;
    uint32_t microseconds;  // since the file's time
    uint64_t end = 0;

    bool holds_heap() const { return tag == hprof::kHeapDump || tag == hprof::kHeapDumpSegment; }
  };
  // Empty at the end of the file, and after a failure.
  std::optional<Header> NextRecord();
  // Skips what is left of the record.
  void EndRecord(const Header& header);

 private:
  void ReadMore();
  bool Fill(size_t bytes);

  std::string path_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  absl::Status status_;
  std::string buffer_;
  uint64_t buffer_offset_ = 0;
  size_t at_ = 0;
  size_t filled_ = 0;
  size_t id_size_ = 0;
  bool is_android_ = false;
};

}  // namespace startrail
