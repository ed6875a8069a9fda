// Bytecode that javac never writes, from generators/.
#include "gmock/gmock.h"
#include "tests/end_to_end/harness/java.h"
#include "tests/end_to_end/instruction_order.h"
#include "tests/end_to_end/same_results.h"

namespace startrail {
namespace {

// Leaves the classes in the scratch folder, and returns what `program` prints with them untraced.
std::string Generate(const std::string& generator, const std::string& program) {
  const Outcome generated = RunProcess(JavaCommand(generator));
  EXPECT_EQ(generated.exit_code, 0) << generated.err;
  const Outcome untraced = RunProcess(JavaCommand(program));
  EXPECT_EQ(untraced.exit_code, 0) << untraced.err;
  return untraced.out;
}

void ExpectGeneratedEqualsOracle(const std::string& generator, bool has_lines) {
  const std::string program = "RunGenerated 300";
  const std::string output = Generate(generator, program);
  const OracleRun oracle = RunOracle(program, "Generated");
  // Every kind of probe, without the time that the JDK's own events take.
  WriteScratchFile("all.sj", "use all; scope { include class Generated*; }");
  WriteScratchFile("graph.sj", "use graph; use bytecode;");
  // Only calls within a class imply a path here.
  WriteScratchFile("own.sj", "use bytecode; scope { include class Generated*; }");
  const TracedRun counted = TraceJava(program, "spec=counts");
  EXPECT_EQ(counted.out, output) << counted.err;
  EXPECT_TRUE(SameCounts(counted.CountsOf("Generated"), oracle.counts));
  for (const std::string options :
       {"spec=bytecode", "spec=metrics", "spec=all.sj", "spec=own.sj", "spec=graph.sj"}) {
    SCOPED_TRACE(options);
    const TracedRun run = TraceJava(program, options);
    EXPECT_EQ(run.out, output) << run.err;
    run.Tool("check");
    EXPECT_TRUE(SameCounts(run.CountsOf("Generated"), oracle.counts));
    EXPECT_TRUE(SameOrder(OrderOf(run, "Generated"), oracle.order));
    if (has_lines && options == "spec=metrics") ExpectSameResults(counted, run);
  }
}

TEST(EqualsOracle, OddBytecode) { ExpectGeneratedEqualsOracle("OddClasses", /*has_lines=*/false); }

// The JDKs take different seeds, as the rewriter is the same on each.
TEST(EqualsOracle, RandomMethods) {
  ExpectGeneratedEqualsOracle("RandomClasses " + std::to_string(JdkRelease()), /*has_lines=*/true);
}

TEST(FullClasses, RunAndAreCountedOrReported) {
  const std::string output = Generate("FullClasses", "RunGenerated 5");
  const TracedRun run = TraceJava("RunGenerated 5");
  EXPECT_EQ(run.out, output) << run.err;
  run.Tool("check");
  const std::string untraced = run.Tool("print", {"--event", "Untraced"});
  for (const char* name : {"Generated0", "Generated1", "Generated2"}) {
    EXPECT_EQ(Sum(run.CountsOf(name), "*"), Occurrences(untraced, name) > 0 ? 0 : 5 * 4) << name;
  }
}

// Its callers were rewritten before the agent could know.
TEST(FullClasses, LeaveTheirCallersExact) {
  const std::string program = "CallsUntraced";
  Generate("FullClasses", program);
  const OracleRun oracle = RunOracle(program, program);
  for (const char* options : {"spec=bytecode", "spec=metrics"}) {
    const TracedRun run = TraceJava(program, options);
    const std::string untraced = run.Tool("print", {"--event", "Untraced"});
    EXPECT_THAT(untraced, testing::HasSubstr("Generated2"));
    run.Tool("check");
    EXPECT_TRUE(SameCounts(run.CountsOf(program), oracle.counts)) << options;
    EXPECT_TRUE(SameOrder(OrderOf(run, program), oracle.order)) << options;
  }
}

}  // namespace
}  // namespace startrail
