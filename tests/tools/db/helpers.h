// Runs `startrail db` on study.db in the scratch folder, and reads that with the sqlite3 shell.
#pragma once

#include <string>

#include "absl/strings/str_replace.h"
#include "gmock/gmock.h"
#include "tests/end_to_end/harness/java.h"

namespace startrail {

inline Argv DbCommand(const std::string& action, Argv arguments = {}) {
  arguments.insert(arguments.begin(), {"db", action, "study.db"});
  return StartrailCommand(arguments);
}

inline Outcome Db(const std::string& action, const Argv& arguments = {}) {
  return RunProcess(DbCommand(action, arguments));
}

inline std::string Sql(const std::string& sql) {
  const Outcome outcome = RunProcess({"sqlite3", "-init", "/dev/null", "study.db", sql});
  EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
  return outcome.out;
}

// Made-up results in the form that *J writes, with each `from` changed to `to`.
inline std::string StarJXml(const std::string& from = "", const std::string& to = "") {
  return absl::StrReplaceAll(ReadFile(SourcePath("tests/tools/db/starj_results.xml")),
                             {{from, to}});
}

inline std::string StarJFile(const std::string& name, const std::string& from = "",
                             const std::string& to = "") {
  return WriteScratchFile(name, StarJXml(from, to));
}

inline void ExpectFailure(const Outcome& outcome, const std::string& cause, int code = 1) {
  EXPECT_EQ(outcome.exit_code, code) << cause;
  EXPECT_THAT(outcome.err, testing::HasSubstr(cause));
  EXPECT_EQ(outcome.out, "");
}

}  // namespace startrail
