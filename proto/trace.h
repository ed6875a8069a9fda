// What a trace is made of: a header, chunks, checkpoints and a footer. See docs/format.md.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "proto/flow_decoder.h"
#include "proto/ids.h"
#include "proto/schema.h"
#include "proto/value.h"

namespace startrail {

inline constexpr uint32_t kFormatVersion = 1;

enum class Compression : uint8_t { kZstd, kGzip, kNone };

constexpr std::string_view CompressionName(Compression compression) {
  if (compression == Compression::kNone) return "none";
  return compression == Compression::kZstd ? "zstd" : "gzip";
}

struct TraceHeader {
  uint32_t version = kFormatVersion;
  std::string producer;
  std::string jvm;
  std::vector<std::string> command_line;
  std::string engine;
  std::string expanded_spec;
  Schema schema;
  uint64_t process_id = 0;
  uint64_t start_unix_nanos = 0;  // all other times are nanoseconds since this
  uint64_t part = 0;              // from 1; 0 if the trace is not split
  uint64_t keep_parts = 0;        // how many of the newest parts the producer keeps; 0 for all
};

struct Record {
  const RecordType* type = nullptr;
  std::span<const Value> values;  // one for each of type->fields

  // Zero and empty if the trace lacks the field. In a loop, use RecordType::FindField once instead.
  Value Get(std::string_view field_name) const {
    const std::optional<size_t> index = type->FindField(field_name);
    return index ? values[*index] : Value();
  }
};

// A record or an injected word, placed among the flow words of a chunk.
struct Entry {
  size_t position = 0;  // how many of the chunk's words come before it
  uint32_t word = 0;    // the injected word, if record.type is null
  Record record;
};

// Some words that a trace stores once, and may repeat.
struct FlowSegment {
  uint16_t number = 0;
  uint8_t length = 0;
};

// A stretch of what one thread did. Thread kNone has no words, and holds the global records.
struct Chunk {
  ThreadId thread = ThreadId::kNone;
  uint64_t time = 0;  // a clock reading taken after everything in the chunk
  std::span<const uint32_t> words;
  std::span<const Entry> entries;  // by position
  // These cover `words` from the start, as far as they go. A number means the same words for as
  // long as `dictionary` stays the same.
  std::span<const FlowSegment> segments = {};
  uint64_t dictionary = 0;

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

// Where one thread stands. Every part but the first starts with one for each thread that has a
// stack, and one follows whatever a thread dropped. After damage its tokens may be in no table.
struct Checkpoint {
  ThreadId thread = ThreadId::kNone;
  FlowDecoder::State state;
};

// Totals from the start of the run, over all parts.
struct TraceFooter {
  uint64_t time = 0;
  uint64_t chunks = 0;
  uint64_t words = 0;    // without injected ones
  uint64_t entries = 0;  // records and injected words
  uint64_t dropped_words = 0;
  uint64_t dropped_records = 0;
  uint64_t peak_buffer_bytes = 0;
  std::map<std::string, uint64_t> counted;  // the total of each counted or sampled event
};

}  // namespace startrail
