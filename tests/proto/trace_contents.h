// Reads a trace into plain values that tests can compare, and gives tests files to work with.
#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>
#include <string>
#include <vector>

#include "proto/records/catalogue.h"
#include "proto/trace_reader.h"

namespace startrail {

class ScratchFolder {
 public:
  ScratchFolder() { EXPECT_NE(mkdtemp(path_.data()), nullptr); }
  ~ScratchFolder() { std::filesystem::remove_all(path_); }

  std::string operator/(const std::string& name) const { return path_ + "/" + name; }

 private:
  std::string path_ = testing::TempDir() + "startrail-XXXXXX";
};

inline void WriteBytes(const std::string& path, const std::string& bytes) {
  // Some file systems make the rewriting of a file wait for the disk.
  std::filesystem::remove(path);
  std::ofstream(path, std::ios::binary) << bytes;
}

inline std::string ReadBytes(const std::string& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

inline bool Contains(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

inline Schema FullSchema() { return {{Catalogue().begin(), Catalogue().end()}}; }

// As in "Thread(1,main,0)".
inline std::string Describe(const Record& record) {
  std::string text = record.type->name + "(";
  for (size_t i = 0; i < record.values.size(); ++i) {
    const Value& value = record.values[i];
    if (i > 0) text += ",";
    text += record.type->fields[i].type >= FieldType::kString
                ? std::string(value.bytes)
                : std::to_string(static_cast<int64_t>(value.number));
  }
  return text + ")";
}

struct TraceContents {
  struct Thread {
    std::vector<uint32_t> words;       // with the injected ones
    std::vector<std::string> records;  // as in "3:ThreadEnd(7)", after three words
  };

  absl::Status status;
  TraceHeader header;
  ReadSummary summary;
  std::string problems;
  std::map<uint64_t, Thread> threads;
  std::vector<Checkpoint> checkpoints;
  int gaps = 0;

  bool whole() const { return status.ok() && summary.integrity == Integrity::kWhole; }
};

inline TraceContents ReadContents(const absl::StatusOr<std::unique_ptr<TraceReader>>& reader) {
  TraceContents contents;
  contents.status = reader.status();
  contents.problems = std::string(reader.status().message());
  if (!reader.ok()) return contents;
  contents.header = (*reader)->header();
  while (const TraceItem* item = (*reader)->Next()) {
    if (const auto* chunk = std::get_if<Chunk>(item)) {
      TraceContents::Thread& thread = contents.threads[static_cast<uint64_t>(chunk->thread)];
      chunk->Walk(
          [&](std::span<const uint32_t> words) {
            thread.words.insert(thread.words.end(), words.data(), words.data() + words.size());
          },
          [&](const Record& record) {
            thread.records.push_back(std::to_string(thread.words.size()) + ":" + Describe(record));
          });
    } else if (const auto* checkpoint = std::get_if<Checkpoint>(item)) {
      contents.checkpoints.push_back(*checkpoint);
    } else {
      ++contents.gaps;
    }
  }
  contents.summary = (*reader)->summary();
  for (const std::string& problem : contents.summary.problems) contents.problems += problem + "\n";
  return contents;
}

inline TraceContents ReadContents(const std::string& trace, bool only_this_part = false) {
  ReadOptions options;
  options.only_this_part = only_this_part;
  return ReadContents(TraceReader::Open(trace, options));
}

}  // namespace startrail
