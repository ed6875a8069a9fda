// The probe engine against the oracle, and compiled code against interpreted code.
#include <iterator>
#include <sstream>

#include "gmock/gmock.h"
#include "tests/end_to_end/harness/java.h"
#include "tests/end_to_end/instruction_order.h"

namespace startrail {
namespace {

constexpr const char* kXalan = "Workload xalan 1 1";

void ExpectOracleResults(const std::string& program, const std::string& class_prefix,
                         const Argv& more_options = {}) {
  const OracleRun oracle = RunOracle(program, class_prefix);
  // Receivers and allocations change the probes, so each preset could be wrong in its own way.
  Argv all_options = {"spec=bytecode", "spec=metrics"};
  all_options.insert(all_options.end(), more_options.begin(), more_options.end());
  for (const std::string& options : all_options) {
    const TracedRun run = TraceJava(program, options);
    EXPECT_TRUE(SameCounts(run.CountsOf(class_prefix), oracle.counts)) << options;
    EXPECT_TRUE(SameOrder(OrderOf(run, class_prefix), oracle.order)) << options;
  }
}

void ExpectOracleResults(const std::string& program) { ExpectOracleResults(program, program); }

TEST(EqualsOracle, ThrowsInTheMiddleOfABlock) { ExpectOracleResults("MidBlockThrows"); }
TEST(EqualsOracle, ThrowingConstructors) { ExpectOracleResults("ThrowingConstructors"); }
TEST(EqualsOracle, ClassInitialisers) { ExpectOracleResults("ClassInitialisers"); }
TEST(EqualsOracle, ExitDeepInAStack) { ExpectOracleResults("DeepExit"); }
TEST(EqualsOracle, WideInstructionsAndSwitches) { ExpectOracleResults("WideForms"); }
TEST(EqualsOracle, SeveralThreads) { ExpectOracleResults("Rounds 1000", "Rounds"); }
TEST(EqualsOracle, Xalan) { ExpectOracleResults(kXalan, "org.apache."); }

// The scopes leave out callees that call back, of other classes and of the caller's own.
TEST(EqualsOracle, PathsThatCallsImply) {
  WriteScratchFile("own.sj", "use bytecode; scope { include class AfterCalls*; }");
  WriteScratchFile("most.sj", "use metrics; scope { exclude class java.util.ArrayList; }");
  ExpectOracleResults("AfterCalls", "AfterCalls", {"spec=own.sj", "spec=most.sj"});
  WriteScratchFile("part.sj",
                   "use bytecode; scope { include class AfterCalls*; "
                   "exclude method AfterCalls.step; exclude method AfterCalls.leaf; }");
  Counts expected = OracleCounts("AfterCalls", "AfterCalls");
  std::erase_if(expected, [](const auto& row) {
    return row.first.starts_with("AfterCalls step") || row.first.starts_with("AfterCalls leaf");
  });
  EXPECT_TRUE(SameCounts(TraceJava("AfterCalls", "spec=part.sj").CountsOf("AfterCalls"), expected));
}

// A window makes every path have a word, and this one holds the whole run.
TEST(ImpliedPaths, LeaveEachCallInItsContext) {
  const auto stacks = [](const std::string& rule) {
    const TracedRun run = TraceJava(
        "AfterCalls", "spec=" + WriteScratchFile("spec.sj", "use bytecode;" + rule), {"-Xint"});
    run.Tool("check");
    return Startrail({"export", "collapsed", run.trace, "-o", "-", "--under",
                      "AfterCalls.throughLi*", "--under", "AfterCalls.throughN*", "--under",
                      "AfterCalls$Finalizable.<init>"})
        .out;
  };
  const std::string implied = stacks("");
  EXPECT_THAT(implied, testing::HasSubstr("ArrayList.hashCodeRange;AfterCalls$Key.hashCode"));
  EXPECT_THAT(implied, testing::HasSubstr("Finalizable.<init>;java.lang.ref.Finalizer.register"));
  EXPECT_EQ(implied, stacks("window { stop: 1h; }"));
}

// What the program counted itself, and the same from the trace.
std::pair<std::vector<uint64_t>, std::vector<uint64_t>> CountsAfterOverflows(
    const std::string& options, const char* tier) {
  const TracedRun run = TraceJava("AfterOverflow", options, {tier, "-Xss200k"});
  std::istringstream out(run.out);
  const Counts counts = run.CountsOf("AfterOverflow");
  return {{std::istream_iterator<uint64_t>(out), {}},
          {Sum(counts, "* plain * putstatic"), Sum(counts, "* plain * ladd"),
           Sum(counts, "* catching * putstatic"), Sum(counts, "* finishing * putstatic")}};
}

TEST(ImpliedPaths, AreExactInTheLastFramesOfAFullStack) {
  for (const char* tier : {"-Xint", "-Xbatch", "-XX:TieredStopAtLevel=1"}) {
    for (const std::string preset : {"bytecode", "metrics"}) {
      const auto [own, traced] = CountsAfterOverflows("spec=" + preset, tier);
      EXPECT_EQ(traced, own) << tier << " " << preset;
    }
  }
}

TEST(ImpliedPaths, AreNotUsedWhereAFullStackLosesWords) {
  for (const char* tier : {"-Xint", "-Xbatch"}) {
    const auto [own, traced] = CountsAfterOverflows("spec=bytecode,checked=yes", tier);
    EXPECT_THAT(traced, testing::Pointwise(testing::Le(), own)) << tier;
    EXPECT_GT(traced[1], own[1] * 0.99) << tier;
  }
}

TEST(ImpliedPaths, EndAnIntervalLikeAnyOther) {
  const auto intervals = [](const std::string& rule) {
    const std::string spec = "use bytecode; scope { include class AfterCalls*; }" + rule;
    const std::string trace =
        TraceJava("AfterCalls", "spec=" + WriteScratchFile("spec.sj", spec)).trace;
    return Startrail({"metrics", trace, "--every", "997 bytecodes", "--format", "csv", "--metric",
                      "base.instructions.value"})
        .out;
  };
  const std::string implied = intervals("");
  EXPECT_GT(Occurrences(implied, "\n"), 1000);
  EXPECT_TRUE(implied == intervals("window { stop: 1h; }"));
}

// The calls, returns and instructions of those classes, in order, as a checksum and a byte count.
std::string EventSequence(const std::string& program, const std::string& class_prefix,
                          const Argv& jvm_flags) {
  const TracedRun run = TraceJava(program, "spec=bytecode", jvm_flags);
  Argv pipeline = {"bash", "-o", "pipefail", "-c", R"("$0" "$@" | cksum)"};
  for (const std::string& word :
       StartrailCommand({"print", run.trace, "--class", class_prefix + "*", "--space", "app",
                         "--event", "MethodE*", "--event", "InstructionStart", "--no-ids"})) {
    pipeline.push_back(word);
  }
  const Outcome print = RunProcess(pipeline);
  EXPECT_EQ(print.exit_code, 0) << print.err;
  EXPECT_FALSE(print.out.ends_with(" 0\n")) << "no events";
  return print.out;
}

void ExpectSameSequenceCompiled(const std::string& program, const std::string& class_prefix) {
  // These runs are short, so make both compilers start early, and wait for them.
  EXPECT_EQ(EventSequence(program, class_prefix, {"-Xbatch", "-XX:CompileThresholdScaling=0.3"}),
            EventSequence(program, class_prefix, {"-Xint"}));
}

TEST(JitEqualsInterpreter, Xalan) { ExpectSameSequenceCompiled(kXalan, "org.apache."); }

TEST(JitEqualsInterpreter, ThrowsInTheMiddleOfABlock) {
  ExpectSameSequenceCompiled("MidBlockThrows", "MidBlockThrows");
}

TEST(JitEqualsInterpreter, ThrowingConstructors) {
  ExpectSameSequenceCompiled("ThrowingConstructors", "ThrowingConstructors");
}

// A method that a compiler gives up on stays slow for much longer, or for ever.
TEST(Compilers, TakeEveryMethodWithProbes) {
  for (const std::string preset : {"metrics", "locks"}) {
    const TracedRun run = TraceJava("NestedMonitors", "spec=" + preset, {"-XX:+PrintCompilation"});
    EXPECT_THAT(run.out, testing::HasSubstr("NestedMonitors::"));
    EXPECT_THAT(run.out, Not(testing::ContainsRegex("COMPILE SKIPPED: [^\n]*(handler|monitor)")));
  }
}

TEST(HelloWorld, RunsFourInstructions) {
  const TracedRun run = TraceJava("Hello");
  EXPECT_EQ(run.Metric("size.run.value"), "4");
  EXPECT_EQ(run.err, "");
  EXPECT_FALSE(run.CountsOf("java.io.PrintStream\tprintln").empty());
}

}  // namespace
}  // namespace startrail
