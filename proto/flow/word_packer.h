// Programs repeat themselves, so their flow is made of few distinct segments. This names each
// segment by a number, several times faster than a general compressor would find it again, and on
// the thread that has the words in its cache.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "proto/flow/chunk_words.h"

namespace startrail {

inline constexpr size_t kMaxSegmentsInChunk = size_t{1} << 14;

class SegmentTable;

// The words of some segments, and then some more.
struct PackedWords {
  std::shared_ptr<const SegmentTable> table;
  std::vector<uint16_t> segments;
  std::vector<uint32_t> rest;
  size_t size = 0;          // in words
  size_t new_segments = 0;  // that they added to the table

  std::span<const uint32_t> Segment(uint16_t number) const;
  void Unpack(std::vector<uint32_t>& words) const;
  // The bytes that it has allocated, without the table's.
  size_t memory() const;
};

// Any number of threads may use one at once. No word may be zero.
class WordPacker {
 public:
  WordPacker();
  ~WordPacker();

  PackedWords Pack(std::span<const uint32_t> words);
  // Lets go of the table, which lasts as long as any words that were packed with it.
  void Clear();
  // The most that its tables have taken at once.
  uint64_t peak_bytes() const;

 private:
  // Replaces the table if it is `full`.
  std::shared_ptr<SegmentTable> Table(const SegmentTable* full);

  mutable std::mutex mutex_;
  std::shared_ptr<SegmentTable> table_;
  std::vector<std::weak_ptr<SegmentTable>> older_tables_;
  uint64_t peak_bytes_ = 0;
};

}  // namespace startrail
