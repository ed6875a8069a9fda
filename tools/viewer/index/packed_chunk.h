// A chunk whose flow stays as short as the trace stores it: as numbers of phrases. A phrase is what
// docs/format.md calls a segment of the flow; in the viewer, a segment is a stretch of time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "proto/container/trace.h"
#include "proto/records/entry_codec.h"

namespace startrail::viewer {

struct PackedChunk {
  ThreadId thread = ThreadId::kNone;
  uint64_t time = 0;
  uint64_t words = 0;
  uint64_t book = 0;  // that has its phrases; 0 if it has none
  std::string_view entries;
  std::span<const uint16_t> phrases;
  std::span<const uint32_t> spelt;  // the phrases that are new to the book, each after its length
  std::span<const uint32_t> rest;   // the words after the phrases
};

void AppendChunk(std::string& out, const PackedChunk& chunk);
// `in` is the rest of a string that AppendChunk wrote to, and the chunk points into it.
PackedChunk TakePackedChunk(std::string_view& in);

// The phrases of one of the trace's dictionaries.
class PhraseBook {
 public:
  explicit PhraseBook(uint64_t number = 0) : number_(number) {}

  void Add(std::span<const uint32_t> spelt);

  uint64_t number() const { return number_; }
  size_t size() const { return starts_.size(); }
  std::span<const uint32_t> spelt() const { return spelt_; }
  std::span<const uint32_t> operator[](uint16_t phrase) const {
    const uint32_t* const length = &spelt_[starts_[phrase]];
    return {length + 1, *length};
  }

 private:
  uint64_t number_;
  std::vector<uint32_t> spelt_;
  std::vector<uint32_t> starts_;
};

class ChunkPacker {
 public:
  // Takes every chunk of a trace in order, and leaves out the bytes and lists in its events. The
  // result lasts until the next call, and no longer than the chunk.
  PackedChunk Pack(const Chunk& chunk);

 private:
  void PackEntries(const Chunk& chunk);

  uint64_t book_ = 0;
  size_t known_phrases_ = 0;
  EntryList entries_;
  std::vector<Value> values_;
  std::vector<uint16_t> phrases_;
  std::vector<uint32_t> spelt_;
};

}  // namespace startrail::viewer
