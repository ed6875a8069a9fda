// A real trace, held in memory. Every microbenchmark takes its input from it.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <vector>

#include "proto/container/trace.h"
#include "proto/records/entry_codec.h"

namespace startrail {

struct StoredChunk {
  ThreadId thread;
  uint64_t time;
  std::vector<uint32_t> words;
  EntryList entries;
};

struct Input {
  TraceHeader header;
  std::deque<StoredChunk> chunks;
  std::vector<std::string> class_files;
  int64_t words = 0;
};

// The trace named on the command line.
const Input& TheInput();

}  // namespace startrail
