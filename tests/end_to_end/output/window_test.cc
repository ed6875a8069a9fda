#include <sstream>
#include <string>
#include <vector>

#include "tests/end_to_end/output/rounds.h"

namespace startrail {
namespace {

constexpr const char* kInstructions = "event InstructionStart { method_id: yes; offset: yes; }\n";
constexpr const char* kCalls = "event MethodEntry { method_id: yes; } event MethodExit {}\n";
constexpr const char* kAllocations = "event ObjectAlloc { class_id: yes; size: yes; }\n";
constexpr const char* kOnlyRounds = "scope { include class Rounds*; }\n";

TracedRun TraceRounds(const std::string& spec, const std::string& options = "") {
  TracedRun run = TraceJava("Rounds 100", "spec=" + WriteScratchFile("spec.sj", spec) + options);
  ExpectUndisturbed(run);
  run.Tool("check");
  return run;
}

uint64_t Sum(const Counts& counts) {
  uint64_t sum = 0;
  for (const auto& [row, count] : counts) sum += count;
  return sum;
}

// The number in the row of `startrail info` for an event.
uint64_t InfoTotal(const TracedRun& run, const std::string& event) {
  std::string info = run.Tool("info");
  std::erase(info, ',');
  return std::stoull(info.substr(info.find("  " + event + " ") + event.size() + 2));
}

TEST(Window, HoldsExactlyTheNamedRoundsOnEveryThread) {
  for (const auto& [rule, rounds] :
       {std::pair{"during: call 4 of Rounds.round;", 4},
        {"start: call 2 of Rounds.round; stop: call 4 of Rounds.round;", 2 + 3},
        {"start: return 3 of Rounds.round;", 4 + 5},
        {"stop: return 1 of Rounds.round;", 1},
        {"start: call 6 of Rounds.round;", 0}}) {
    SCOPED_TRACE(rule);
    const TracedRun run =
        TraceRounds(std::string(kInstructions) + kCalls + "window {" + rule + "}");
    const Outcome counted = RunProcess(CountCalls(run.trace));
    EXPECT_EQ(counted.exit_code, rounds == 0 ? 1 : 0) << counted.err;
    Counts calls = ParseCounts(counted.out, "Rounds");
    EXPECT_EQ(calls[kOnMain], rounds * 100);
    EXPECT_EQ(calls[kOnWorker], rounds * 300);
    EXPECT_TRUE(Mentions(run.Tool("info"), rounds == 0 ? "never opened" : " s to "));
  }
}

TEST(Window, WorksWithoutCallEventsAndForCountedEvents) {
  const std::string window = "window { during: call 4 of Rounds.round; }";
  const std::string rows =
      TraceRounds(kAllocations + window).Tool("counts", {"--by", "allocation"});
  EXPECT_TRUE(Mentions(rows, "Rounds$Item\t400\t")) << rows;
  const TracedRun counted =
      TraceRounds("event MethodEntry { counted: yes; } event ThreadStart { counted: yes; }" +
                  window + kOnlyRounds);
  // round and run; onMain and the constructor of its Item; onWorker.
  EXPECT_EQ(InfoTotal(counted, "MethodEntry"), 2 + 2 * 400 + 1200);
  EXPECT_EQ(InfoTotal(counted, "ThreadStart"), 1);
}

TEST(Counted, TotalIsTheOraclesAndCallsAreStillRecorded) {
  const TracedRun run =
      TraceRounds(std::string("event InstructionStart { counted: yes; }") + kCalls + kOnlyRounds,
                  ",split=4k,compress=none");
  EXPECT_EQ(InfoTotal(run, "InstructionStart"), Sum(OracleCounts("Rounds 100", "Rounds")));
  EXPECT_EQ(run.CountsOf("Rounds", "method")[kOnWorker], 4500);
}

TEST(Period, KeepsEveryNthInstructionOfTheWholeSequence) {
  // One thread, so that the order is the same in both runs.
  const std::string spec = std::string(kInstructions) +
                           "scope { include method Rounds.onMain; include method Rounds.round; }";
  const Argv plainly = {"--event", "InstructionStart", "--no-ids", "--no-times"};
  std::istringstream all(TraceRounds(spec).Tool("print", plainly));
  std::string expected;
  int number = 0;
  for (std::string line; std::getline(all, line);) {
    if (++number % 7 == 0) expected += line + "\n";
  }
  ASSERT_GT(number, 7000);
  const TracedRun sampled = TraceRounds(spec + "event InstructionStart { period: 7; }");
  EXPECT_TRUE(sampled.Tool("print", plainly) == expected);
  EXPECT_EQ(Sum(sampled.CountsOf("Rounds")), number / 7);
}

TEST(Period, SamplesHaveTheOutcomesOfBranchesAndSwitches) {
  const std::string spec = "event InstructionStart { *: yes; } scope { include class Switches; }";
  // Each event's fields, but for those that are zero: a sample has them all.
  const auto events = [](const std::string& text) {
    const TracedRun run = TraceJava("Switches", "spec=" + WriteScratchFile("spec.sj", text));
    std::istringstream lines(run.Tool("print", {"--event", "InstructionStart", "--no-times"}));
    std::vector<std::string> all;
    for (std::string line; std::getline(lines, line);) {
      std::istringstream fields(line);
      std::string& event = all.emplace_back();
      for (std::string field; fields >> field;) {
        if (!field.ends_with("=0") && !field.ends_with("=false") && !field.ends_with("=none")) {
          event += field + " ";
        }
      }
    }
    return all;
  };
  const std::vector<std::string> all = events(spec);
  const std::vector<std::string> samples = events(spec + "event InstructionStart { period: 3; }");
  ASSERT_EQ(samples.size(), all.size() / 3);
  for (size_t i = 0; i < samples.size(); ++i) ASSERT_EQ(samples[i], all[3 * i + 2]);
  for (const char* field : {"is_true=true", "key=-", "low=-2", "chosen_pair_index=2"}) {
    EXPECT_TRUE(std::ranges::any_of(samples, [&](auto& text) { return Mentions(text, field); }))
        << field;
  }
}

TEST(Period, OfOneEventLeavesTheOthersWhole) {
  const Counts oracle = OracleCounts("Rounds 100", "Rounds");
  const TracedRun run =
      TraceRounds(std::string(kInstructions) + kCalls + kAllocations + kOnlyRounds +
                  "event MethodEntry { period: 10; }" + "event ObjectAlloc { period: 100; }");
  EXPECT_TRUE(SameCounts(run.CountsOf("Rounds"), oracle));
  uint64_t entries = 0;
  for (const auto& [row, count] : oracle) {
    // No method of Rounds jumps back to its start.
    if (Mentions(row, ")V 0 ")) entries += count;
  }
  EXPECT_EQ(Sum(run.CountsOf("Rounds", "method")), entries / 10);
  EXPECT_EQ(InfoTotal(run, "ObjectAlloc"), (1500 + 5) / 100);
}

}  // namespace
}  // namespace startrail
