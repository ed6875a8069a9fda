// A JVM that lacks something gets all the rest, and the user is told.
#include <filesystem>
#include <regex>
#include <set>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "tests/end_to_end/harness/java.h"

namespace startrail {
namespace {

using testing::HasSubstr;
using testing::Not;

std::string Changed(const std::string& agent, const std::string& option) {
  return "-agentpath:" + BuildPath("tests/end_to_end/native/lib" + agent + ".so=") + option;
}

// Math.max is an intrinsic, and HotIntrinsics calls it until its callers are compiled.
uint64_t RunsOfAnIntrinsic(const TracedRun& run) {
  return Sum(run.CountsOf("java.lang.Math"), "java.lang.Math max (II)I 0 *");
}

// The JVM runs class initialisers and the constructors of exceptions in the middle of its paths.
TracedRun ExpectExact(const Argv& flags) {
  TracedRun run = TraceJava("MidBlockThrows", "spec=metrics", flags);
  EXPECT_EQ(run.exit_code, 0) << run.out << run.err;
  static const Counts expected = OracleCounts("MidBlockThrows", "MidBlockThrows");
  EXPECT_TRUE(SameCounts(run.CountsOf("MidBlockThrows"), expected));
  run.Tool("check");
  return run;
}

TEST(LaterJdk, KeepsFastProbesIntrinsicsAndNativeMethods) {
  STARTRAIL_NEEDS_JDK(21);
  const Argv later = {Changed("later_jdk", "release")};
  const TracedRun run = ExpectExact(later);
  EXPECT_THAT(run.err, HasSubstr("it is newer than JDK 25. The trace is as exact"));
  EXPECT_EQ(Occurrences(run.err, "startrail: "), 1);
  const std::string info = run.Tool("info");
  EXPECT_THAT(info, HasSubstr("without frames of a known layout"));
  EXPECT_THAT(info, Not(HasSubstr("checked:")));
  const TracedRun hot = TraceJava("HotIntrinsics", "spec=bytecode", later);
  EXPECT_GT(Sum(hot.CountsOf("java.lang.Math", "method"), "java.lang.Math sqrt *"), 0);
  EXPECT_GE(RunsOfAnIntrinsic(hot), Sum(hot.CountsOf("Hot", "method"), "HotIntrinsics step *"));
}

TEST(LaterJdk, SaysThatItCannotWalkStacks) {
  STARTRAIL_NEEDS_JDK(21);
  const TracedRun run =
      ExpectExact({Changed("later_jdk", "release"), Changed("later_jdk", "AsyncGetCallTrace")});
  EXPECT_THAT(run.err, HasSubstr("does not give the agent a safe stack walk"));
  EXPECT_THAT(run.Tool("info"), HasSubstr("stack-walk"));
}

TEST(LaterJdk, FindsClassesAnotherWayIfTheTrialFails) {
  const TracedRun hot =
      TraceJava("HotIntrinsics", "spec=metrics", {Changed("later_jdk", "class-field")});
  EXPECT_EQ(hot.err, "");
  const uint64_t steps = Sum(hot.CountsOf("Hot", "method"), "HotIntrinsics step *");
  EXPECT_GE(RunsOfAnIntrinsic(hot), steps);
  // A Point has a header of 12 bytes and two ints.
  EXPECT_THAT(hot.Tool("counts", {"--by", "allocation"}),
              HasSubstr("HotIntrinsics$Point\t" + std::to_string(steps) + "\t" +
                        std::to_string(24 * steps)));
}

TEST(LaterJdk, LeavesIntrinsicsOpaqueWithoutTheirRecords) {
  EXPECT_THAT(ExpectExact({Changed("hide_field", "_intrinsic_id")}).err,
              HasSubstr("intrinsics show without instructions"));
}

TEST(LaterJdk, SaysThatItCannotReadTheImage) {
  STARTRAIL_NEEDS_JDK(17);  // JDK 11 looks the function up after the agents have loaded
  EXPECT_THAT(ExpectExact({Changed("later_jdk", "JIMAGE_GetResource")}).err,
              HasSubstr("does not give the agent the JDK's class files"));
}

TEST(LaterJdk, FindsFreesThroughJniIfWeakReferencesDiffer) {
  const TracedRun run = TraceJava("MetricLifetimes", "spec=lifetimes",
                                  {"-XX:+UseG1GC", Changed("later_jdk", "weak")});
  EXPECT_EQ(run.exit_code, 0);
  EXPECT_THAT(run.err, HasSubstr("does not give the agent plain weak references"));
  EXPECT_THAT(run.Tool("print", {"--event", "ObjectFree", "-n", "1"}), HasSubstr("ObjectFree"));
  run.Tool("check");
}

TEST(LaterJdk, MayLackAnyFieldThatTheAgentAsksFor) {
  std::set<std::string> fields;
  const std::regex field_name(R"re("(_[A-Za-z_0-9]+)")re");
  for (const auto& file : std::filesystem::recursive_directory_iterator(SourcePath("agent"))) {
    // The drivers of layouts have tests of their own.
    if (!file.is_regular_file() || file.path().parent_path().filename() == "drivers") continue;
    const std::string text = ReadFile(file.path());
    for (std::sregex_iterator at(text.begin(), text.end(), field_name), end; at != end; ++at)
      fields.insert((*at)[1]);
  }
  size_t hidden = 0;
  for (const std::string& field : fields) {
    SCOPED_TRACE(field);
    const std::string flag = Changed("hide_field", field);
    if (RunProcess({JdkTool("java"), flag, "-version"}).exit_code != 0) continue;
    ExpectExact({flag});
    ++hidden;
  }
  EXPECT_GT(hidden, 40);
}

TEST(SmallRuntime, OfJavaBaseAloneIsTraced) {
  if (!std::filesystem::exists(JdkTool("../jmods")))
    GTEST_SKIP() << "this JDK has no modules to link";
  const Outcome link = RunProcess(
      {JdkTool("jlink"), "--add-modules", "java.base", "--compress=2", "--output", "small"});
  ASSERT_EQ(link.exit_code, 0) << link.out << link.err;
  const Counts expected = OracleCounts("MidBlockThrows", "MidBlockThrows");
  for (const std::string spec : {"metrics", "graph", "gc,heapdump=exit"}) {
    SCOPED_TRACE(spec);
    const std::string trace = NewScratchPath(".trail");
    Argv java =
        JavaCommand("MidBlockThrows", {AgentFlag(absl::StrCat("spec=", spec, ",out=", trace))});
    *std::ranges::find(java, JdkTool("java")) = "small/bin/java";
    const TracedRun run{RunProcess(java), trace};
    EXPECT_EQ(run.exit_code, 0);
    EXPECT_THAT(run.err, Not(HasSubstr("startrail: ")));
    run.Tool("check");
    if (spec == "metrics") {
      EXPECT_TRUE(SameCounts(run.CountsOf("MidBlockThrows"), expected));
    } else {
      EXPECT_THAT(spec == "graph" ? Startrail({"report", "deaths", trace}).out : run.Tool("heap"),
                  HasSubstr("java.lang.String"));
    }
  }
}

}  // namespace
}  // namespace startrail
