// The probe engine against the oracle, and compiled code against interpreted code.
#include "gmock/gmock.h"
#include "tests/end_to_end/harness/java.h"
#include "tests/end_to_end/instruction_order.h"

namespace startrail {
namespace {

constexpr const char* kXalan = "Workload xalan 1 1";

void ExpectOracleResults(const std::string& program, const std::string& class_prefix) {
  const OracleRun oracle = RunOracle(program, class_prefix);
  // Receivers and allocations change the probes, so each preset could be wrong in its own way.
  for (const char* options : {"spec=bytecode", "spec=metrics"}) {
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
