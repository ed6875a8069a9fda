// A trace whose words say where they belong, so that a reader's mistakes show.
#pragma once

#include <array>
#include <random>
#include <string>
#include <vector>

#include "proto/trace_writer.h"
#include "tests/proto/trace_contents.h"

namespace startrail {

inline constexpr std::array kCompressions = {Compression::kZstd, Compression::kGzip,
                                             Compression::kNone};

// Repetitive enough to have matches, and random enough to take room.
inline std::vector<uint32_t> SampleWords(uint32_t thread, size_t count) {
  std::mt19937 random(thread);
  std::vector<uint32_t> words;
  while (words.size() < count) words.insert(words.end(), 1 + random() % 3, random() | 1);
  words.resize(count);
  return words;
}

// Threads 1 to `threads` have one chunk each, of SampleWords.
inline std::string SampleTrace(Compression compression, uint32_t threads, size_t words,
                               TraceHeader header = {}) {
  header.jvm = "a test";
  header.schema.types = {CatalogueEntry(RecordId::kThread)};
  StringSink sink;
  TraceWriter writer(sink, header, compression);
  EntryList entries;
  RecordEncoder(header.schema).Add(entries, 0, RecordId::kThread, {1, "main", false});
  writer.WriteChunk(ThreadId::kNone, 0, {}, entries);
  for (uint32_t thread = 1; thread <= threads; ++thread) {
    writer.WriteChunk(ThreadId{thread}, thread, SampleWords(thread, words), {});
    writer.Flush();
  }
  writer.Finish({});
  return sink.bytes();
}

}  // namespace startrail
