// Runs the program Rounds, and knows what its trace must hold.
#pragma once

#include <algorithm>
#include <string>

#include "tests/end_to_end/harness/java.h"

namespace startrail {

inline constexpr int kRoundsExitCode = 7;
inline constexpr const char* kOnMain = "Rounds onMain ()V";
inline constexpr const char* kOnWorker = "Rounds onWorker ()V";

inline Argv Rounds(const std::string& options, const std::string& arguments = "10000") {
  return JavaCommand("Rounds " + arguments, {AgentFlag(options)});
}

// The command, run by a shell after `setup`, with `ending` appended to it.
inline Argv InShell(const std::string& setup, const Argv& command, const std::string& ending = "") {
  Argv argv = {"bash", "-c", setup + " exec \"$@\" " + ending, "bash"};
  argv.insert(argv.end(), command.begin(), command.end());
  return argv;
}

inline Argv CountCalls(const std::string& trace) {
  return StartrailCommand({"counts", trace, "--by", "method"});
}

inline bool Mentions(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

inline void ExpectUndisturbed(const Outcome& run, int messages = 0) {
  EXPECT_EQ(run.exit_code, kRoundsExitCode) << run.err;
  EXPECT_EQ(run.out, "done\n");
  EXPECT_EQ(std::ranges::count(run.err, '\n'), messages) << run.err;
}

// For the outcome of CountCalls.
inline void ExpectAllCalls(const Outcome& counted, int exit_code = 0, uint64_t size = 10000) {
  EXPECT_EQ(counted.exit_code, exit_code) << counted.err;
  Counts calls = ParseCounts(counted.out, "Rounds");
  EXPECT_EQ(calls[kOnMain], 15 * size);
  EXPECT_EQ(calls[kOnWorker], 45 * size);
}

}  // namespace startrail
