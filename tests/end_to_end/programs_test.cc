// Each line of programs/programs.txt is a test: the program must not notice the agent, and its
// trace must meet its demands.
#include <algorithm>
#include <fstream>
#include <sstream>

#include "tests/end_to_end/demands.h"
#include "tests/end_to_end/harness/java.h"
#include "tests/end_to_end/harness/sanitizer.h"

namespace startrail {
namespace {

struct ListedProgram {
  std::string name;
  int lowest_jdk = 0;
  int exit_code = 0;
  std::string jvm_flag;
  std::string argument;

  // Also the name of its file in expected/.
  std::string Title() const { return argument.empty() ? name : name + "-" + argument; }
};

void PrintTo(const ListedProgram& program, std::ostream* out) { *out << program.Title(); }

std::vector<ListedProgram> ListedPrograms() {
  std::vector<ListedProgram> programs;
  std::ifstream list(SourcePath("tests/end_to_end/programs/programs.txt"));
  for (std::string line; std::getline(list, line);) {
    if (line.empty() || line.starts_with('#')) continue;
    std::istringstream columns(line);
    const auto next = [&] {
      std::string column;
      std::getline(columns, column, '|');
      return column;
    };
    programs.push_back({next(), std::stoi(next()), std::stoi(next()), next(), next()});
  }
  return programs;
}

void ExpectUndisturbedAndTraced(const ListedProgram& program, const std::string& options,
                                Argv jvm_flags) {
  if (!program.jvm_flag.empty()) jvm_flags.push_back(program.jvm_flag);
  const TracedRun run = TraceJava(program.name + " " + program.argument, options, jvm_flags);
  EXPECT_EQ(run.out,
            ReadFile(SourcePath("tests/end_to_end/programs/expected/" + program.Title() + ".txt")));
  EXPECT_EQ(run.exit_code, program.exit_code) << run.err;
  run.Tool("check");
  ExpectTraceMeetsDemands(program.name, run);
}

class Program : public testing::TestWithParam<ListedProgram> {
  void SetUp() override { STARTRAIL_NEEDS_JDK(GetParam().lowest_jdk); }
};

TEST_P(Program, UnderMetrics) {
  ExpectUndisturbedAndTraced(GetParam(), "spec=metrics", {"-XX:+UseG1GC"});
}

TEST_P(Program, UnderAll) { ExpectUndisturbedAndTraced(GetParam(), "spec=all", {"-XX:+UseG1GC"}); }

TEST_P(Program, UnderGraph) {
  WriteScratchFile("graph.sj", "use graph; use metrics;");
  ExpectUndisturbedAndTraced(GetParam(), "spec=graph.sj", {"-XX:+UseG1GC"});
}

TEST_P(Program, WithValues) {
  ExpectUndisturbedAndTraced(GetParam(), "values=" + GetParam().name + "*.*", {"-XX:+UseG1GC"});
}

std::vector<ListedProgram> ProgramsFor(bool java21) {
  std::vector<ListedProgram> programs = ListedPrograms();
  std::erase_if(programs,
                [&](const auto& program) { return (program.lowest_jdk >= 21) != java21; });
  return programs;
}

std::string TestName(const testing::TestParamInfo<ListedProgram>& listed) {
  std::string name = listed.param.Title();
  std::ranges::replace(name, '-', '_');
  return name;
}

INSTANTIATE_TEST_SUITE_P(, Program, testing::ValuesIn(ProgramsFor(/*java21=*/false)), TestName);
// Under a name of their own, so that they are not among the tests kept to the build's JDK.
INSTANTIATE_TEST_SUITE_P(Java21, Program, testing::ValuesIn(ProgramsFor(/*java21=*/true)),
                         TestName);

// Runs the programs that lean on the collector or on the layout of objects.
void ExpectWorksWith(const std::string& jvm_flag) {
  const std::map<std::string, std::string> options = {{"ClassUnloading", "spec=metrics"},
                                                      {"ExitWhileSpinning", "spec=metrics"},
                                                      {"HiddenAllocations", "spec=metrics"},
                                                      {"ObjectLifetimes", "spec=all"}};
  for (const ListedProgram& program : ListedPrograms()) {
    if (!options.contains(program.Title()) || JdkRelease() < program.lowest_jdk) continue;
    SCOPED_TRACE(program.name);
    ExpectUndisturbedAndTraced(program, options.at(program.name), {jvm_flag});
  }
}

class Collector : public testing::Test {
  void SetUp() override { STARTRAIL_NEEDS_JDK(17); }
};

TEST_F(Collector, Serial) { ExpectWorksWith("-XX:+UseSerialGC"); }
TEST_F(Collector, Parallel) { ExpectWorksWith("-XX:+UseParallelGC"); }
TEST_F(Collector, Zgc) {
  STARTRAIL_NEEDS_ZGC();
  ExpectWorksWith("-XX:+UseZGC");
}

TEST_F(Collector, CompactObjectHeaders) {
  STARTRAIL_NEEDS_JDK(25);
  ExpectWorksWith("-XX:+UseCompactObjectHeaders");
}

// The JVM prints its warnings on stdout, which must be as expected.
TEST(JniChecks, FindNothing) { ExpectWorksWith("-Xcheck:jni"); }

void ExpectSameChecksums(const std::string& workload) {
  const std::string program = "Workload " + workload + " 2 2";
  const Outcome untraced = RunProcess(JavaCommand(program));
  ASSERT_TRUE(untraced.out.starts_with(workload + " ")) << untraced.err;
  const TracedRun run = TraceJava(program);
  EXPECT_EQ(run.out, untraced.out);
  EXPECT_EQ(run.exit_code, 0) << run.err;
  run.Tool("check");
}

TEST(SameChecksums, Javac) { ExpectSameChecksums("javac"); }
TEST(SameChecksums, H2) { ExpectSameChecksums("h2"); }
TEST(SameChecksums, Rhino) { ExpectSameChecksums("rhino"); }
TEST(SameChecksums, Xalan) { ExpectSameChecksums("xalan"); }

}  // namespace
}  // namespace startrail
