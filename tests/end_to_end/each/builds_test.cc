// Runs the gate on real build tools and test runners.
#include <filesystem>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "tests/end_to_end/each/rows.h"

namespace startrail {
namespace {

Outcome RunGated(Argv options, const Argv& command) {
  Argv argv = {"env",      "JAVA_HOME=" + JdkTool(".."), BuildPath("startrail"), "run", "--gate",
               "costs.tsv"};
  options.emplace_back("--");
  for (const Argv& words : {options, command}) argv.insert(argv.end(), words.begin(), words.end());
  return RunProcess(argv);
}

std::string NewBaseline(const Argv& command) {
  const Outcome run = RunGated({"--update"}, command);
  EXPECT_EQ(run.exit_code, 0) << run.out << run.err;
  return ReadFile(ScratchFolder() + "/costs.tsv");
}

std::vector<std::string> MethodsOf(const std::string& baseline) {
  std::vector<std::string> methods;
  for (const std::string& line : LinesOf(baseline)) {
    const std::vector<std::string> cells = absl::StrSplit(line, '\t');
    if (cells.size() > 1 && cells[0] != "class") methods.push_back(cells[1]);
  }
  return methods;
}

std::vector<std::string> TestsOf(const std::string& runner) {
  return absl::StrSplit(runner == "junit4" ? "baskets offer orders parallel pool receipt refused "
                                             "stages stubbed verified"
                                           : "baskets generated offer orders parallel pool receipt "
                                             "refused repeated sized stages stubbed verified",
                        ' ');
}

void CopySuite() {
  std::filesystem::copy(SourcePath("tests/end_to_end/each/suite"), ScratchFolder());
}

// The tests shuffle themselves.
class Suite : public testing::TestWithParam<const char*> {
 protected:
  void SetUp() override {
    CopySuite();
    // Maven writes into its repository.
    OutputOf({"cp", "-rs", MAVEN_REPO, repository_});
  }
  void TearDown() override { std::filesystem::remove_all(repository_); }

  Argv Maven(const std::string& goal) const {
    return {"mvn", "-q", "-o", "-B", "-Dmaven.repo.local=" + repository_, "-P", GetParam(), goal};
  }

 private:
  const std::string repository_ = NewScratchPath("-repository");
};

TEST_P(Suite, PassesUntilASetBecomesAList) {
  const std::string baseline = NewBaseline(Maven("test"));
  EXPECT_EQ(MethodsOf(baseline), TestsOf(GetParam()));
  Argv in_mavens_jvm = Maven("surefire:test");
  in_mavens_jvm.emplace_back("-DforkCount=0");
  EXPECT_EQ(NewBaseline(in_mavens_jvm), baseline);

  WriteScratchFile("Shop.java",
                   absl::StrReplaceAll(ReadFile(ScratchFolder() + "/Shop.java"),
                                       {{"seen = new HashSet", "seen = new ArrayList"}}));
  const Outcome slower = RunGated({}, Maven("test"));
  EXPECT_EQ(slower.exit_code, 1) << slower.err;
  EXPECT_THAT(slower.out, testing::ContainsRegex("grew +shop.Junit.Test.orders\\(\\): [^\n]*\n"
                                                 " +\\+[0-9,]+ in shop.Shop.distinctOrders\n"));
  EXPECT_THAT(slower.out, Not(HasSubstr("baskets")));
}

TEST_P(Suite, GivesTheSameBaselineInTwentyRunsUnderLoad) {
  const std::string first = NewBaseline(Maven("test"));
  const Process load({"sh", "-c", "while :; do :; done"}, std::chrono::minutes(10));
  for (int run = 2; run <= 20; ++run) ASSERT_EQ(NewBaseline(Maven("surefire:test")), first) << run;
}

INSTANTIATE_TEST_SUITE_P(Maven, Suite, testing::Values("junit4", "junit5"),
                         [](const auto& info) { return std::string(info.param); });

// Gives their class path.
std::string CompileSuite(const std::string& tests, const std::vector<std::string>& jars) {
  CopySuite();
  std::string path = ".";
  for (const std::string& jar : jars) absl::StrAppend(&path, ":" JAR_DIR "/", jar, ".jar");
  for (const char* jar : {"mockito-core", "byte-buddy", "byte-buddy-agent", "objenesis", "asm"})
    absl::StrAppend(&path, ":" JAR_DIR "/", jar, ".jar");
  OutputOf({JdkTool("javac"), "-source", "8", "-target", "8", "-cp", path, "-d", ".", "Shop.java",
            tests});
  return path;
}

TEST(Builds, JunitsConsole) {
  const std::string path = CompileSuite(
      "Junit5Test.java",
      {"apiguardian-api", "junit-jupiter-api", "junit-jupiter-engine", "junit-jupiter-params",
       "junit-platform-commons", "junit-platform-console", "junit-platform-engine",
       "junit-platform-launcher", "junit-platform-reporting", "opentest4j", "picocli"});
  Argv console = {JdkTool("java"),  "-cp", path, "org.junit.platform.console.ConsoleLauncher", "-c",
                  "shop.Junit5Test"};
  const std::string baseline = NewBaseline(console);
  EXPECT_EQ(MethodsOf(baseline), TestsOf("junit5"));

  // A test costs as much alone as among the others.
  for (const char* test : {"receipt", "stages"}) {
    console.resize(4);
    console.insert(console.end(), {"-m", absl::StrCat("shop.Junit5Test#", test)});
    EXPECT_THAT(baseline, HasSubstr(LinesOf(NewBaseline(console)).back()));
  }
}

TEST(Builds, AntWithAndWithoutAFork) {
  const std::string path = "-Dpath=" + CompileSuite("Junit4Test.java", {"junit4", "hamcrest"});
  const std::string baseline = NewBaseline({"ant", path, "-Dfork=yes"});
  EXPECT_EQ(MethodsOf(baseline), TestsOf("junit4"));
  EXPECT_EQ(NewBaseline({"ant", path, "-Dfork=no"}), baseline);
}

TEST(Builds, GradleBesideARunningDaemon) {
  const std::string path = CompileSuite("Junit4Test.java", {"junit4", "hamcrest"});
  WriteScratchFile("build.gradle",
                   "task test(type: Test) { testClassesDirs = files('classes')\n"
                   "classpath = files('classes', '" +
                       path.substr(2) +
                       "'.split(':'))\n"
                       "binResultsDir = file('results'); outputs.upToDateWhen { false }\n"
                       "reports.html.enabled = reports.junitXml.enabled = false }");
  OutputOf({"sh", "-c", "mkdir classes && mv shop classes"});
  const auto gradle = [](const std::string& word) -> Argv {
    return {"gradle", "--offline", "-g", ScratchFolder() + "/home", word};
  };
  OutputOf(gradle("test"));
  const std::string baseline = NewBaseline(gradle("test"));
  EXPECT_EQ(MethodsOf(baseline), TestsOf("junit4"));
  EXPECT_THAT(OutputOf(gradle("--stop")), HasSubstr("1 Daemon stopped"));
}

TEST(Builds, TestNgAndATestThatFails) {
  const std::string path = CompileSuite("TestNgChecks.java", {"testng", "jcommander"});
  const auto testng = [&](const std::string& most) -> Argv {
    return {JdkTool("java"), "-Dmost=" + most,   "-cp", path, "org.testng.TestNG",
            "-testclass",    "shop.TestNgChecks"};
  };
  const std::string baseline = NewBaseline(testng("10"));
  EXPECT_THAT(MethodsOf(baseline), ElementsAre("baskets", "sized"));

  const Outcome failed = RunGated({"--update", "-o", "failed.trail"}, testng("5"));
  EXPECT_NE(failed.exit_code, 0);
  EXPECT_THAT(failed.err, HasSubstr("costs.tsv was not written: the command failed"));
  EXPECT_EQ(ReadFile(ScratchFolder() + "/costs.tsv"), baseline);
  EXPECT_THAT(Columns({"report", "each", "failed.trail"}, {"method", "runs", "thrown"}),
              ElementsAre("baskets 1 0", "sized 2 1"));
}

TEST(Builds, BenchmarksOfAnyLengthCompare) {
  const auto sums = [](const char* milliseconds, const char* size) -> Argv {
    return {JdkTool("java"), "-cp", BuildPath("java/benchmarks"), "Sums", milliseconds, size};
  };
  // The loop reads a static field where sum(n) reads a local.
  EXPECT_THAT(NewBaseline(sums("20", "100")),
              HasSubstr(absl::StrCat("\nSums\tplain\t()I\t", CostOfSum(100), "\t0\t")));
  const Outcome longer = RunGated({"--threshold", "0"}, sums("300", "100"));
  EXPECT_EQ(longer.exit_code, 0) << longer.out << longer.err;
  EXPECT_THAT(longer.out, HasSubstr("0 of 2 rows grew"));
  EXPECT_THAT(RunGated({}, sums("20", "102")).out, HasSubstr("Sums.plain(): 909 to 927 bytecodes"));
}

TEST(Builds, ADaemonGoesUntraced) {
  WriteScratchFile("GradleDaemon.java", R"(package org.gradle.launcher.daemon.bootstrap;
      public class GradleDaemon {
        public static void main(String[] arguments) {
          System.out.println(new java.io.File("traces").list().length);
        }
      })");
  std::filesystem::create_directory(ScratchFolder() + "/traces");
  OutputOf({JdkTool("javac"), "-d", ".", "GradleDaemon.java"});
  const Outcome run =
      RunGated({"--update", "-o", "traces/%p.trail"},
               {JdkTool("java"), "org.gradle.launcher.daemon.bootstrap.GradleDaemon"});
  EXPECT_EQ(run.out, "0\n");
  EXPECT_EQ(run.exit_code, 1);
  EXPECT_THAT(run.err, HasSubstr("no JVM sent a trace"));
}

}  // namespace
}  // namespace startrail
