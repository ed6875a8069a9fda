// Prints how many of the application's instructions ran in the trace on stdin.
#include <iostream>

#include "tools/analyzer/operations/metric_formats.h"
#include "tools/analyzer/replay.h"

int main() {
  using namespace startrail;
  const absl::StatusOr<std::unique_ptr<TraceReader>> reader = TraceReader::Open("-");
  MetricsOperation metrics({&Metrics().at("size.run.value")}, {Space::kApp}, {});
  const absl::Status status = reader.ok() ? Replay(**reader, metrics).status() : reader.status();
  if (!status.ok()) {
    std::cerr << status.message() << '\n';
    return 1;
  }
  std::cout << ToJson(metrics.report().results[0].values.at(Space::kApp)) << '\n';
}
