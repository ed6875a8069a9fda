// The codec and replay. An item is a flow word.
#include <benchmark/benchmark.h>
#include <sys/mman.h>
#include <unistd.h>

#include "proto/trace_reader.h"
#include "proto/trace_writer.h"
#include "tests/benchmarks/micro/input.h"
#include "tools/analyzer/replay.h"

namespace startrail {
namespace {

std::string Encode(Compression compression) {
  StringSink sink;
  TraceWriter writer(sink, TheInput().header, compression);
  WordPacker packer;
  for (const StoredChunk& chunk : TheInput().chunks) {
    writer.WritePackedChunk(chunk.thread, chunk.time, packer.Pack(chunk.words), chunk.entries);
  }
  writer.Finish({});
  return sink.bytes();
}

void Write(benchmark::State& state, Compression compression) {
  while (state.KeepRunning()) benchmark::DoNotOptimize(Encode(compression));
  state.SetItemsProcessed(state.iterations() * TheInput().words);
}

// Times `use`, which gets a reader of the trace and says whether all went well.
template <typename Use>
void WithReader(benchmark::State& state, Compression compression, const Use& use) {
  const std::string bytes = Encode(compression);
  const int file = memfd_create("trace", MFD_CLOEXEC);
  bool ok = write(file, bytes.data(), bytes.size()) == static_cast<ssize_t>(bytes.size());
  while (ok && state.KeepRunning()) {
    lseek(file, 0, SEEK_SET);
    const auto reader = TraceReader::OpenDescriptor(dup(file), "the trace");
    ok = reader.ok() && use(**reader);
  }
  close(file);
  if (!ok) return state.SkipWithError("the trace does not read back");
  state.SetItemsProcessed(state.iterations() * TheInput().words);
}

void Read(benchmark::State& state, Compression compression) {
  WithReader(state, compression, [](TraceReader& reader) {
    while (reader.Next() != nullptr) {
    }
    return reader.summary().integrity == Integrity::kWhole;
  });
}

// Asks for what it is told to, and does nothing with it.
class Idle : public Operation {
 public:
  explicit Idle(Needs needs) : needs_(std::move(needs)) {}

  Needs needs() const override { return needs_; }
  std::unique_ptr<Shard> OpenShard(ThreadId /*thread*/, const FlowDecoder& /*decoder*/) override {
    return needs_.flow ? std::make_unique<Shard>() : nullptr;
  }
  void Finish(const TraceView&, const Profile&, const Coverage&) override {}

 private:
  Needs needs_;
};

void ReplayFor(benchmark::State& state, const Needs& needs) {
  WithReader(state, Compression::kZstd, [&](TraceReader& reader) {
    Idle operation(needs);
    const absl::StatusOr<Coverage> coverage = Replay(reader, operation);
    return coverage.ok() && coverage->complete();
  });
}

// The reader has a thread of its own, so the clock on the wall is the one that counts.
void ByTheWall(benchmark::internal::Benchmark* benchmark) {
  benchmark->UseRealTime()->MeasureProcessCPUTime()->Unit(benchmark::kMillisecond);
}

BENCHMARK_CAPTURE(Write, zstd, Compression::kZstd)->Apply(ByTheWall);
BENCHMARK_CAPTURE(Write, none, Compression::kNone)->Apply(ByTheWall);
BENCHMARK_CAPTURE(Read, zstd, Compression::kZstd)->Apply(ByTheWall);
BENCHMARK_CAPTURE(Read, none, Compression::kNone)->Apply(ByTheWall);
BENCHMARK_CAPTURE(ReplayFor, profile, Needs{.profile = true})->Apply(ByTheWall);
BENCHMARK_CAPTURE(ReplayFor, shard, Needs{.flow = true})->Apply(ByTheWall);

}  // namespace
}  // namespace startrail
