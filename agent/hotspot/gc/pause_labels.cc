#include "agent/hotspot/gc/pause_labels.h"

#include <array>

#include "agent/hotspot/vm/perf_counters.h"

namespace startrail {
namespace {

constexpr std::string_view kNoCause = "No GC";
constexpr std::string_view kConcurrent = "concurrent";

}  // namespace

absl::StatusOr<PauseLabels> PauseLabels::Find(const VmStructs& structs, Collector collector) {
  if (collector == Collector::kOther) {
    return absl::UnavailableError("the collector is not G1, Serial, Parallel, Shenandoah or ZGC");
  }
  PauseLabels labels;
  labels.collector_ = collector;
  labels.cause_ = FindPerfCounter(structs, "sun.gc.cause");
  labels.last_cause_ = FindPerfCounter(structs, "sun.gc.lastCause");
  if (labels.cause_ == nullptr || labels.last_cause_ == nullptr) {
    return absl::UnavailableError("the JVM keeps no performance counters (-XX:-UsePerfData)");
  }
  constexpr std::array<std::string_view, 3> kNames = {"young", "full", kConcurrent};
  for (size_t i = 0; i < kNames.size(); ++i) {
    const auto find = [&](const char* counter) {
      return FindPerfCounter(structs, "sun.gc.collector." + std::to_string(i) + "." + counter);
    };
    const Kind kind{kNames[i], find("invocations"), find("lastEntryTime"), find("lastExitTime"), 0};
    if (kind.invocations != nullptr && kind.last_entry_time != nullptr &&
        kind.last_exit_time != nullptr) {
      labels.kinds_.push_back(kind);
    }
  }
  if (labels.kinds_.empty() && collector != Collector::kZ) {
    return absl::UnavailableError("the collector has no performance counters");
  }
  return labels;
}

void PauseLabels::Begin() {
  for (Kind& kind : kinds_) kind.invocations_at_begin = ReadAt<int64_t>(kind.invocations);
}

std::string PauseLabels::KindOfPause() const {
  if (!tells_kinds()) return {};
  // The ZGC of JDK 11 has no counters, and only one kind of pause.
  if (kinds_.empty()) return std::string(kConcurrent);
  std::string names;
  for (const Kind& kind : kinds_) {
    // Some collectors count a pause inside the JVMTI events, and others around them.
    if (ReadAt<int64_t>(kind.invocations) != kind.invocations_at_begin ||
        ReadAt<int64_t>(kind.last_entry_time) > ReadAt<int64_t>(kind.last_exit_time)) {
      names.append(names.empty() ? "" : "+").append(kind.name);
    }
  }
  return names.empty() ? "none" : names;
}

PauseLabel PauseLabels::End() const {
  PauseLabel label{cause_, KindOfPause()};
  // Serial and Parallel may have put the cause away by now.
  if (label.cause == kNoCause &&
      (collector_ == Collector::kSerial || collector_ == Collector::kParallel)) {
    label.cause = last_cause_;
  }
  if (label.cause == kNoCause) label.cause.clear();  // as in G1's Remark and Cleanup
  return label;
}

}  // namespace startrail
