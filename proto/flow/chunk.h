// A piece of one thread's flow with its records, and a point from which the flow can be decoded.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "proto/flow/chunk_words.h"
#include "proto/flow_decoder.h"
#include "proto/records/ids.h"
#include "proto/records/record.h"

namespace startrail {

// A piece of what one thread did. Thread kNone has no words, and holds the global records.
struct Chunk {
  ThreadId thread = ThreadId::kNone;
  uint64_t time = 0;  // a clock reading taken after everything in the chunk
  ChunkWords words;
  std::span<const Entry> entries;  // by position

  // Calls on_words(std::span<const uint32_t>) and on_record(const Record&) in the thread's order,
  // with injected words in their places.
  template <typename OnWords, typename OnRecord>
  void Walk(OnWords&& on_words, OnRecord&& on_record) const {
    size_t done = 0;
    for (const Entry& entry : entries) {
      if (entry.position > done) on_words(words.subspan(done, entry.position - done));
      done = entry.position;
      if (entry.record.type == nullptr) {
        on_words(std::span<const uint32_t>(&entry.word, 1));
      } else {
        on_record(entry.record);
      }
    }
    if (done < words.size()) on_words(words.subspan(done));
  }
};

// Leaves out the flow. Does nothing for null, which std::get_if gives for another item.
template <typename OnRecord>
void ForEachRecord(const Chunk* chunk, OnRecord on_record) {
  for (const Entry& entry : chunk != nullptr ? chunk->entries : std::span<const Entry>()) {
    if (entry.record.type != nullptr) on_record(entry.record);
  }
}

// Where one thread stands. Every part but the first starts with one for each thread that has a
// stack, and one follows whatever a thread dropped. After damage its tokens may be in no table.
struct Checkpoint {
  ThreadId thread = ThreadId::kNone;
  FlowDecoder::State state;
};

}  // namespace startrail
