// Writes the numbers and records of an HPROF file with 8-byte ids, without seeking.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "proto/records/ids.h"
#include "tools/heap/hprof.h"
#include "tools/output/output_file.h"

namespace startrail {

constexpr uint64_t kIdBytes = sizeof(ObjectId);
// The empty stack trace that objects name as where they were made.
constexpr uint32_t kHprofEmptyStack = 1;

class HprofOutput {
 public:
  // The most that one record inside the heap dump can have after its tag.
  static constexpr uint64_t kMaxRecordBytes = 0xffff'fffe;

  HprofOutput(OutputFile& file, uint64_t unix_millis);

  // Each is followed by `bytes` bytes from the calls below.
  void StartRecord(hprof::Tag tag, uint64_t bytes);
  void StartHeapRecord(hprof::HeapTag tag, uint64_t bytes);

  // These write a whole record, with fields as for Put.
  void WriteRecord(hprof::Tag tag, auto... fields) {
    StartRecord(tag, (sizeof fields + ...));
    Put(fields...);
  }
  void WriteHeapRecord(hprof::HeapTag tag, auto... fields) {
    StartHeapRecord(tag, (sizeof fields + ...));
    Put(fields...);
  }

  void Number(uint64_t value, size_t bytes) {
    while (bytes-- > 0) buffer_.push_back(static_cast<char>(value >> (8 * bytes)));
    if (buffer_.size() >= kBufferBytes) Flush();
  }
  void U4(uint64_t value) { Number(value, 4); }
  // Each field is as wide as its type.
  void Put(auto... fields) { (Number(static_cast<uint64_t>(fields), sizeof fields), ...); }
  void Bytes(std::string_view bytes);
  void Zeros(uint64_t count);

  // Ends the heap dump.
  void Finish();

 private:
  static constexpr size_t kBufferBytes = size_t{1} << 20;

  void EndSegment();
  void Flush();

  OutputFile& file_;
  std::string buffer_;
  // Small records share a segment, whose length is filled in while it is still in the buffer.
  size_t segment_start_ = 0;  // 0: none is open
};

}  // namespace startrail
