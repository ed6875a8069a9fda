// Any bytes are read to their end or refused. Checksums would stop nearly every changed trace at
// the door, so the input's packets are also given new ones, and then checked and analysed.
#include <sstream>

#include "proto/packet_writer.h"
#include "proto/trace_reader.h"
#include "tests/fuzz/fuzzer.h"
#include "tests/fuzz/heap_analysis.h"
#include "tools/analyzer/operations/checker.h"
#include "tools/analyzer/operations/info.h"
#include "tools/analyzer/operations/metrics_operation.h"
#include "tools/analyzer/operations/printer.h"
#include "tools/analyzer/replay.h"

namespace startrail {
namespace {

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

void Play(const MemoryFile& file, std::initializer_list<Operation*> operations) {
  const absl::StatusOr<std::unique_ptr<TraceReader>> reader = TraceReader::Open(file.path());
  if (reader.ok()) Replay(**reader, std::span(operations), {.jobs = 1}).IgnoreError();
}

void Analyse(std::string_view bytes) {
  const MemoryFile file(bytes);
  std::ostringstream out;
  std::vector<const Metric*> all;
  for (const auto& [name, metric] : Metrics()) all.push_back(&metric);
  MetricsOperation metrics(all, {Space::kWhole, Space::kApp}, {});
  InfoOperation info(/*all=*/true, out);
  Play(file, {&metrics, &info});
  PrintFilter filter;
  filter.limit = 300;
  Printer printer(filter, {}, out);
  Play(file, {&printer});
  Checker checker;
  Play(file, {&checker});
  AnalyseHeap(file.path());
}

}  // namespace
}  // namespace startrail

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace startrail;
  ReadToEnd(AsText(data, size));
  if (size <= PacketPrefix::kSize) return 0;
  const std::string mended = WithNewPrefixes(AsText(data, size));
  if (!mended.empty()) Analyse(mended);
  return 0;
}
