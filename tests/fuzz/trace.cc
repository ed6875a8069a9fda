// Any bytes are read to their end or refused. Checksums would stop nearly every changed trace at
// the door, so the input's packets are also given new ones, and then checked and analysed.
#include <sstream>

#include "base/checksum.h"
#include "proto/container/packet_writer.h"
#include "proto/trace_reader.h"
#include "tests/fuzz/fuzzer.h"
#include "tests/fuzz/heap_analysis.h"
#include "tools/analyzer/operations/checker.h"
#include "tools/analyzer/operations/info.h"
#include "tools/analyzer/operations/printer.h"
#include "tools/analyzer/pipeline.h"
#include "tools/analyzer/replay.h"

namespace startrail {
namespace {

const ReplayOptions kOptions = {.jobs = 1, .retired_bytes = 0};

// Empty if it has no packets in the clear.
std::string WithNewPrefixes(std::string_view bytes) {
  StringSink sink;
  PacketWriter writer(sink, /*trace_id=*/1, PacketKind::kChunks, Compression::kNone, std::nullopt);
  constexpr size_t kRest = PacketPrefix::kSize - PacketPrefix::kSyncOffset;
  for (size_t sync = bytes.find(PacketPrefix::kSync); sync < bytes.size() - kRest;) {
    const size_t start = sync + kRest;
    sync = bytes.find(PacketPrefix::kSync, start + PacketPrefix::kSyncOffset + 1);
    const size_t end = sync == bytes.npos ? bytes.size() : sync - PacketPrefix::kSyncOffset;
    writer.WritePacket(bytes.substr(start, end - start));
  }
  writer.EndFrame();
  return sink.bytes();
}

void ReadToEnd(std::string_view bytes) {
  const MemoryFile file(bytes);
  const absl::StatusOr<std::unique_ptr<TraceReader>> reader = TraceReader::Open(file.path());
  if (!reader.ok()) return;
  while ((*reader)->Next() != nullptr) {
  }
  const ReadSummary& summary = (*reader)->summary();
  Require((summary.integrity == Integrity::kWhole) == summary.problems.empty(),
          "a trace that is not whole says why");
}

void Play(const MemoryFile& file, Operation&& operation) {
  const absl::StatusOr<std::unique_ptr<TraceReader>> reader = TraceReader::Open(file.path());
  if (reader.ok()) Replay(**reader, operation, kOptions).IgnoreError();
}

// One use for each input, as all together are too slow to get far.
void Use(std::string_view bytes) {
  static const Pipeline pipeline;
  const std::string mended = bytes.size() > PacketPrefix::kSize ? WithNewPrefixes(bytes) : "";
  const uint64_t use = ChecksumOf(bytes) % 8;
  if (use == 0 || mended.empty()) return ReadToEnd(bytes);
  const MemoryFile file(mended);
  std::ostringstream out;
  if (use == 1) return Play(file, InfoOperation(/*in_full=*/true, out));
  if (use == 2) return AnalyseHeap(file.path());
  if (use == 3) return Play(file, Checker());
  if (use == 4) {
    PrintFilter filter;
    filter.limit = 300;
    return Play(file, Printer(filter, {}, out));
  }
  const absl::StatusOr<std::unique_ptr<TraceReader>> reader = TraceReader::Open(file.path());
  Assembly metrics(pipeline, out);
  if (reader.ok()) Replay(**reader, metrics.Enabled(), kOptions).IgnoreError();
}

}  // namespace
}  // namespace startrail

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  startrail::Use(startrail::AsText(data, size));
  return 0;
}
