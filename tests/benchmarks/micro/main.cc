// Usage: microbenchmarks TRACE [--benchmark_filter=REGEX ...]
#include <benchmark/benchmark.h>

#include <iostream>
#include <variant>

#include "proto/trace_reader.h"
#include "tests/benchmarks/micro/input.h"

namespace startrail {
namespace {

Input input;

void Store(const Chunk& chunk) {
  StoredChunk& stored = input.chunks.emplace_back(
      StoredChunk{chunk.thread, chunk.time, {chunk.words.begin(), chunk.words.end()}, {}});
  input.words += static_cast<int64_t>(chunk.words.size());
  for (const auto& [position, word, record] : chunk.entries) {
    if (record.type == nullptr) {
      stored.entries.AddWord(position, word);
      continue;
    }
    stored.entries.AddRecord(position, *record.type, record.values);
    if (record.type->name == "ClassFile") input.class_files.emplace_back(record.Get("bytes").bytes);
  }
}

absl::Status Load(const char* path) {
  const absl::StatusOr<std::unique_ptr<TraceReader>> reader = TraceReader::Open(path);
  if (!reader.ok()) return reader.status();
  input.header = (*reader)->header();
  while (const TraceItem* item = (*reader)->Next()) {
    if (const auto* chunk = std::get_if<Chunk>(item)) Store(*chunk);
  }
  return absl::OkStatus();
}

}  // namespace

const Input& TheInput() { return input; }

}  // namespace startrail

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  const absl::Status status =
      argc == 2 ? startrail::Load(argv[1]) : absl::InvalidArgumentError("give one small trace");
  if (!status.ok()) {
    std::cerr << "microbenchmarks: " << status.message() << '\n';
    return 1;
  }
  benchmark::RunSpecifiedBenchmarks();
  return 0;
}
