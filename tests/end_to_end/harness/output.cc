#include "tests/end_to_end/harness/output.h"

#include <algorithm>

#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "tests/end_to_end/harness/java.h"

namespace startrail {

std::string OutputOf(const Argv& command) {
  const Outcome outcome = RunProcess(command);
  EXPECT_EQ(outcome.exit_code, 0) << absl::StrJoin(command, " ") << ": " << outcome.err;
  return outcome.out;
}

std::vector<std::string> Columns(Argv arguments, const std::vector<std::string>& columns) {
  arguments.insert(arguments.end(), {"--format", "tsv"});
  std::vector<std::string> header;
  std::vector<std::string> rows;
  for (const std::string& line : LinesOf(OutputOf(StartrailCommand(arguments)))) {
    const std::vector<std::string> cells = absl::StrSplit(line, '\t');
    if (header.empty()) {
      header = cells;
      continue;
    }
    EXPECT_EQ(cells.size(), header.size()) << line;
    std::vector<std::string> chosen;
    chosen.reserve(columns.size());
    for (const std::string& column : columns) {
      chosen.push_back(cells.at(std::ranges::find(header, column) - header.begin()));
    }
    rows.push_back(absl::StrJoin(chosen, " "));
  }
  return rows;
}

}  // namespace startrail
