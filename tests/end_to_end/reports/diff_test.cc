// The expected values are worked out from programs/Profiled.java and Dedupe.java.
#include "tests/end_to_end/reports/support.h"

namespace startrail {
namespace {

using testing::Contains;
using testing::ContainsRegex;
using testing::IsSupersetOf;

TEST(Diff, ShowsChangesAndGuardsThresholds) {
  const std::string before = TraceProfiled(100);
  const std::string after = TraceProfiled(110);
  const Argv diff = {"diff", before, after, "--space", "app"};
  EXPECT_THAT(Columns(diff, {"name", "method", "change"}),
              IsSupersetOf({"base.instructions.value  130", "base.bytes.value  320",
                            "method.bytecodes heavy 90", "method.objects heavy 10",
                            "method.bytecodes leaf 40", "method.calls leaf 10"}));
  EXPECT_THAT(Columns(diff, {"method"}), Not(Contains("light")));
  EXPECT_THAT(OutputOf(StartrailCommand(diff)), HasSubstr("+90    +9.93%"));
  EXPECT_THAT(Columns({"diff", before, TraceProfiled(100), "--space", "app"}, {"name"}),
              ElementsAre());

  const std::vector<std::tuple<std::string, int, int>> codes = {
      // threshold, exit code, and that with the runs swapped
      {"0", 1, 0},
      {"10%", 0, 0},
      {"base.instructions.value=130", 0, 0},
      {"base.instructions.value = 129", 1, 0},
      {"base.appInstructions=-129", 0, 1},
      {"method.calls=+-9", 1, 1},
      {"method.bytes=10%", 0, 0},
      {"method.*=9.99%", 1, 0},
      {"size.run.value=+-0", 0, 0},
      {"base.instrctions.value=1", 2, 2},
      {"1,000", 2, 2},
      {"nan", 2, 2},
      {"", 2, 2},
  };
  for (const auto& [threshold, forward, backward] : codes) {
    const Outcome outcome =
        Startrail({"diff", before, after, "--space", "app", "--threshold", threshold});
    EXPECT_EQ(outcome.exit_code, forward) << threshold << ": " << outcome.err;
    EXPECT_EQ(
        Startrail({"diff", after, before, "--space", "app", "--threshold", threshold}).exit_code,
        backward)
        << threshold;
  }
  EXPECT_THAT(Startrail({"diff", before, after, "--threshold", "method.calls=0"}).err,
              HasSubstr("method.calls of Profiled.leaf(int) in whole went from 101 to 111"));

  const Outcome blind = Startrail(
      {"diff", before, TraceProfiled(100, "use calls;"), "--threshold", "base.bytes.value=50%"});
  EXPECT_EQ(blind.exit_code, 1);
  EXPECT_THAT(blind.err, HasSubstr("needs both traces to have base.bytes.value"));
  const std::string bytes = ReadFile(after);
  const std::string cut = WriteScratchFile("cut.trail", bytes.substr(0, bytes.size() - 20));
  EXPECT_EQ(Startrail({"diff", before, cut, "--threshold", "100%"}).exit_code, 3);
}

Outcome Guard(const std::string& before, const std::string& after, const std::string& threshold,
              const std::string& space = "app") {
  return Startrail({"diff", before, after, "--space", space, "--threshold", threshold});
}

TEST(Diff, ChargesTheLibrarysWorkToTheApplication) {
  const std::string scope = "Dedupe*, java.util.Hash*, java.util.ArrayList, java.lang.Integer";
  for (const std::string unit : {"bytecodes", "calls"}) {
    SCOPED_TRACE(unit);
    const std::string spec = unit == "calls" ? "use calls;" : "use metrics;";
    const std::string set = TraceOnly("Dedupe set", scope, spec);
    const std::string list = TraceOnly("Dedupe list", scope, spec);
    EXPECT_EQ(Guard(set, list, "base.*=+-0").exit_code, 0);
    EXPECT_EQ(Guard(list, set, "charged." + unit + "=2%").exit_code, 0);

    const Outcome plain = Guard(set, list, "2%");
    EXPECT_EQ(plain.exit_code, 1);
    EXPECT_THAT(plain.err, ContainsRegex("charged." + unit + " in app .* Dedupe.distinct"));
    const Outcome each = Guard(set, list, "method." + unit + "=40000");
    EXPECT_EQ(each.exit_code, 1);
    EXPECT_THAT(LinesOf(each.err), ElementsAre(HasSubstr("of Dedupe.distinct(Collection) in app")));

    // A row is that of the flat profile. The list compares each number with all before it.
    const std::string measure = unit == "calls" ? "outside_calls" : "bytecodes";
    const auto cost = [&](const std::string& trace) {
      for (const std::string& row :
           Columns({"report", "flat", trace, "--space", "app"},
                   {"method", unit == "calls" ? measure : "self_bytecodes"})) {
        if (row.starts_with("distinct ")) return row.substr(row.find(' ') + 1);
      }
      return std::string("0");
    };
    EXPECT_GT(std::stoi(cost(list)), 300 * 299 / 2);
    EXPECT_THAT(
        Columns({"diff", set, list, "--space", "app"}, {"name", "method", "before", "after"}),
        Contains("method." + measure + " distinct " + cost(set) + " " + cost(list)));
  }
}

// Linking a lambda takes a few bytecodes more or less each time.
TEST(Diff, TwoRunsOfOneProgramPassAThresholdOfZero) {
  const Outcome outcome = Guard(TraceJava("UnusedCode").trace, TraceJava("UnusedCode").trace, "0");
  EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
}

TEST(Diff, ThresholdsFailWithNothingToMeasure) {
  const std::string full = TraceProfiled();
  const std::string empty = TraceOnly("Profiled 10", "Profiled$NeverLoaded");
  const auto expect_failure = [](const Outcome& outcome, const std::string& message) {
    EXPECT_EQ(outcome.exit_code, 1);
    EXPECT_THAT(outcome.err, HasSubstr(message));
  };
  for (const char* threshold : {"2%", "method.calls=5", "size.run.value=0"}) {
    SCOPED_TRACE(threshold);
    expect_failure(Guard(full, empty, threshold), empty + " has nothing to measure in app");
    expect_failure(Guard(empty, empty, threshold, "whole"), "has nothing to measure\n");
    expect_failure(Guard(full, full, threshold, "lib"), "has nothing to measure in lib");
  }
  const std::string shut =
      TraceProfiled(10, "use metrics; window { start: call 99 of Profiled.down; }");
  expect_failure(Guard(full, shut, "2%"), shut + " has a window that never opened");
  const std::string no_virtual_calls = TraceOnly("DeepCalls 1", "DeepCalls*");
  expect_failure(
      Guard(no_virtual_calls, no_virtual_calls, "polymorphism.receiverPolyDensityCalls.value=1%"),
      "a ratio over zero");

  const std::string parts =
      TraceOnly("Profiled 100000", "Profiled*", "use metrics;", ",split=64k,keep=2,compress=none");
  expect_failure(Guard(parts, parts, "0"), "lacks some of its parts");
}

TEST(Diff, ThresholdsFailOnTracesThatLackEvents) {
  // The reader takes nothing until the rounds are over, so the agent drops most of them.
  OutputOf({"mkfifo", "fifo"});
  Process reader({"bash", "-c", "exec 3<fifo; read -r; cat <&3 >lossy.trail"});
  const std::string spec =
      WriteScratchFile("rounds.sj", "use calls; scope { include class Rounds*; }");
  Process program(JavaCommand("Rounds 200000",
                              {AgentFlag("spec=" + spec + ",out=fifo,compress=none,drop=yes")}));
  ASSERT_TRUE(program.WaitForOutput("done"));
  reader.Wait();
  program.Wait();
  const Outcome lossy = Guard("lossy.trail", "lossy.trail", "1000%");
  EXPECT_NE(lossy.exit_code, 0);
  EXPECT_THAT(lossy.err, HasSubstr("fails, as lossy.trail lost events (dropped)"));
}

}  // namespace
}  // namespace startrail
