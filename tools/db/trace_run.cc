#include "tools/db/trace_run.h"

#include <filesystem>
#include <optional>
#include <utility>

#include "absl/strings/str_join.h"
#include "base/sockets.h"
#include "proto/container/part_names.h"
#include "proto/container/trace_input.h"
#include "tools/db/results_xml.h"

namespace startrail::db {

absl::StatusOr<Run> RunOfTrace(std::string_view xml, const std::string& source,
                               const std::string& jvm, const std::vector<std::string>& notes) {
  absl::StatusOr<std::vector<Run>> runs = ParseResultsXml(xml, source);
  if (!runs.ok()) return runs.status();
  Run run = std::move(runs->front());
  run.benchmark = DefaultBenchmark(source);
  run.jvm = jvm;
  run.notes = absl::StrJoin(notes, "\n");
  return run;
}

std::string DefaultBenchmark(const std::string& source) {
  if (source == "-" || IsSocketAddress(source) || source.starts_with("/dev/")) return "";
  const std::optional<PartName> part = ParsePartPath(source);
  const bool split = part && IdentifyFile(source).part != 0;
  return std::filesystem::path(split ? part->trace_path : source).stem();
}

}  // namespace startrail::db
