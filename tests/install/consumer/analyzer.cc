// Prints how many of the application's instructions ran in the trace on stdin.
#include <iostream>

#include "tools/analyzer/operations/metric_formats.h"
#include "tools/analyzer/replay.h"

namespace st = startrail;

int main() {
  const absl::StatusOr<std::unique_ptr<st::TraceReader>> reader = st::TraceReader::Open("-");
  st::MetricsOperation metrics({&st::Metrics().at("size.run.value")}, {st::Space::kApp}, {});
  const absl::Status status =
      reader.ok() ? st::Replay(**reader, metrics).status() : reader.status();
  if (!status.ok()) {
    std::cerr << status.message() << '\n';
    return 1;
  }
  std::cout << st::ToJson(metrics.report().results[0].values.at(st::Space::kApp)) << '\n';
}
