// Traces the programs of this folder, and reads the tables that the reports give.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "absl/strings/str_split.h"
#include "tests/end_to_end/harness/java.h"

namespace startrail {

inline TracedRun TraceGraph(const std::string& program, const std::string& options = "spec=graph",
                            Argv jvm_flags = {}) {
  jvm_flags.insert(jvm_flags.end(), {"-cp", BuildPath("java/graph_programs")});
  TracedRun run = TraceJava(program, options, jvm_flags);
  EXPECT_EQ(run.exit_code, 0) << run.err;
  return run;
}

inline TracedRun TraceDeaths(Argv jvm_flags = {}, const std::string& options = "spec=graph") {
  jvm_flags.emplace_back("--add-exports=java.base/jdk.internal.misc=ALL-UNNAMED");
  return TraceGraph("Deaths " + BuildPath("tests/end_to_end/native/libnative_stores.so"), options,
                    jvm_flags);
}

using NamedRow = std::map<std::string, std::string>;

inline std::vector<NamedRow> ReportRows(const std::string& report, const TracedRun& run,
                                        Argv options = {}) {
  options.insert(options.begin(), {"report", report, run.trace, "--format", "tsv"});
  const Outcome tool = Startrail(options);
  EXPECT_EQ(tool.exit_code, 0) << tool.err;
  std::vector<std::string> columns;
  std::vector<NamedRow> rows;
  for (const absl::string_view line : absl::StrSplit(tool.out, '\n', absl::SkipEmpty())) {
    const std::vector<std::string> cells = absl::StrSplit(line, '\t');
    if (columns.empty()) {
      columns = cells;
      continue;
    }
    rows.emplace_back();
    for (size_t i = 0; i < cells.size(); ++i) rows.back()[columns.at(i)] = cells[i];
  }
  return rows;
}

}  // namespace startrail
