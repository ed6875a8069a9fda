#include "tools/heap/hprof_output.h"

#include <algorithm>

namespace startrail {

HprofOutput::HprofOutput(OutputFile& file, uint64_t unix_millis) : file_(file) {
  Bytes(hprof::kMagic);
  Number('2', 1);
  Number(0, 1);
  U4(kIdBytes);
  Number(unix_millis, 8);
}

void HprofOutput::StartRecord(hprof::Tag tag, uint64_t bytes) {
  EndSegment();
  Number(tag, 1);
  U4(0);
  U4(bytes);
}

void HprofOutput::StartHeapRecord(hprof::HeapTag tag, uint64_t bytes) {
  if (segment_start_ == 0 || buffer_.size() + 1 + bytes >= kBufferBytes) {
    EndSegment();
    Flush();
    StartRecord(hprof::kHeapDumpSegment, 1 + bytes);
    if (buffer_.size() + 1 + bytes < kBufferBytes) segment_start_ = buffer_.size();
  }
  Number(tag, 1);
}

void HprofOutput::Bytes(std::string_view bytes) {
  buffer_ += bytes;
  if (buffer_.size() >= kBufferBytes) Flush();
}

void HprofOutput::Zeros(uint64_t count) {
  while (count > 0 && file_.ok()) {
    const size_t step = std::min<uint64_t>(count, kBufferBytes);
    buffer_.append(step, '\0');
    count -= step;
    if (buffer_.size() >= kBufferBytes) Flush();
  }
}

void HprofOutput::Finish() {
  StartRecord(hprof::kHeapDumpEnd, 0);
  Flush();
}

void HprofOutput::EndSegment() {
  if (segment_start_ == 0) return;
  const size_t length = buffer_.size() - segment_start_;
  for (size_t i = 0; i < 4; ++i)
    buffer_[segment_start_ - 1 - i] = static_cast<char>(length >> 8 * i);
  segment_start_ = 0;
}

void HprofOutput::Flush() {
  file_.Write(buffer_);
  buffer_.clear();
}

}  // namespace startrail
