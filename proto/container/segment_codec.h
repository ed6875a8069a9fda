// The stored form of packed words: a segment is spelt out the first time, and numbered after that.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "proto/container/chunk_codec.h"
#include "proto/container/trace.h"
#include "proto/flow/word_packer.h"

namespace startrail {

class SegmentEncoder {
 public:
  // Fills in the chunk's words. They last until the next call, and no longer than `words`.
  void Encode(const PackedWords& words, ChunkBytes& chunk);
  // The next chunk can be read without any before it.
  void Restart();

 private:
  std::weak_ptr<const SegmentTable> table_;
  std::vector<uint16_t> codes_;  // by number in the table; 0 if it is not yet stored
  size_t known_segments_ = 0;
  std::vector<uint16_t> segments_;
  std::vector<uint32_t> segment_words_;
};

class SegmentDecoder {
 public:
  // The words of a chunk that has segments, until the next call.
  absl::StatusOr<ChunkWords> Decode(const ChunkBytes& chunk);
  // Chunks were lost, and they may have replaced the segments.
  void Forget() { known_.Clear(); }
  // Changes whenever the segments start afresh.
  uint64_t serial() const { return known_.serial(); }

 private:
  SegmentDictionary known_;
  std::vector<uint16_t> numbers_;
  std::vector<uint32_t> rest_;
};

}  // namespace startrail
