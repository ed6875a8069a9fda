// What a trace is made of: a header, chunks, checkpoints and a footer. See docs/format.md.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "proto/flow/chunk.h"
#include "proto/records/schema.h"

namespace startrail {

inline constexpr uint32_t kFormatVersion = 2;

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
