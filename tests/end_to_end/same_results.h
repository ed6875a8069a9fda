// Holds a trace of spec=counts to one of spec=metrics, of a program that runs alike each time.
#pragma once

#include <nlohmann/json.hpp>
#include <set>
#include <string>

#include "tests/end_to_end/harness/java.h"

namespace startrail {

// What a command prints of the application. `command` has the subcommand, if there is one.
inline std::string OutputFor(const TracedRun& run, Argv command, const Argv& options) {
  command.push_back(run.trace);
  command.insert(command.end(), options.begin(), options.end());
  command.insert(command.end(), {"--space", "app"});
  const Outcome outcome = Startrail(command);
  EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
  EXPECT_NE(outcome.out, "");
  return outcome.out;
}

// Gives the names of the metrics that only the flow has.
inline std::set<std::string> ExpectSameResults(const TracedRun& counted, const TracedRun& flow) {
  const auto expect_same = [&](const Argv& command, const Argv& options) {
    EXPECT_TRUE(OutputFor(counted, command, options) == OutputFor(flow, command, options))
        << command.back();
  };
  for (const char* report : {"methods", "lines", "allocations"}) {
    expect_same({"report", report}, {"--format", "tsv"});
  }
  expect_same({"export", "lcov"}, {"-o", "-"});

  const auto metrics_of = [](const TracedRun& run) {
    return nlohmann::json::parse(
        OutputFor(run, {"metrics"}, {"--format", "json"}))["spaces"]["app"];
  };
  const nlohmann::json actual = metrics_of(counted);
  const nlohmann::json expected = metrics_of(flow);
  std::set<std::string> lacking;
  for (const auto& [name, value] : expected.items()) {
    if (!actual.contains(name)) {
      lacking.insert(name);
    } else if (!name.starts_with("threads.")) {  // the JVM's own threads differ from run to run
      EXPECT_EQ(actual[name], value) << name;
    }
  }
  return lacking;
}

}  // namespace startrail
