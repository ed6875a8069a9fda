// Ways of starting a JVM in which the agent's own calls could fail, wait, or be seen.
#include <filesystem>

#include "gmock/gmock.h"
#include "tests/end_to_end/harness/java.h"

namespace startrail {
namespace {

using testing::HasSubstr;

TEST(Modes, TheProgramsOwnSystemLoaderIsAskedForNoMore) {
  const Argv flags = {"-Xshare:off", "-Dstrict=true", "-Djava.system.class.loader=OwnSystemLoader"};
  const Outcome untraced = RunProcess(JavaCommand("OwnSystemLoader$App", flags));
  ASSERT_THAT(untraced.out, HasSubstr("sum 45\n"));
  const TracedRun run = TraceJava("OwnSystemLoader$App", "spec=all,heapdump=exit", flags);
  EXPECT_EQ(run.out, untraced.out);
  run.Tool("check");
  EXPECT_EQ(Sum(run.CountsOf("OwnSystemLoader$App", "method"), "* step *"), 10);
}

TEST(Modes, ClassesLoadWhileVirtualThreadsSwitch) {
  STARTRAIL_NEEDS_JDK(21);
  // With that flag the agent cannot read frames itself.
  for (const Argv& flags : {Argv{}, Argv{"-Xcheck:jni"}}) {
    const TracedRun run = TraceJava("VirtualClassLoads", "spec=bytecode", flags);
    EXPECT_EQ(run.out, "4000\n") << run.err;
    run.Tool("check");
  }
}

void ExpectRefusal(const Argv& flags, const std::string& cause) {
  const TracedRun run = TraceJava("Hello", "spec=bytecode", flags);
  EXPECT_EQ(run.exit_code, 1);
  EXPECT_EQ(run.out, "");
  EXPECT_THAT(run.err, HasSubstr("startrail: cannot trace a JVM that has " + cause));
  EXPECT_FALSE(std::filesystem::exists(run.trace));
}

TEST(Modes, SharingThatIsDemandedIsRefused) { ExpectRefusal({"-Xshare:on"}, "-Xshare:on"); }

TEST(Modes, AnAotCacheIsReadQuietlyAndNeverWritten) {
  STARTRAIL_NEEDS_JDK(25);
  ASSERT_EQ(RunProcess({JdkTool("jar"), "cf", "hello.jar", "-C", BuildPath("java/programs"),
                        "Hello.class"})
                .exit_code,
            0);

  const Outcome untraced = RunProcess({JdkTool("java"), "-cp", "hello.jar", "Hello"});
  ASSERT_EQ(
      RunProcess({JdkTool("java"), "-XX:AOTCacheOutput=hello.aot", "-cp", "hello.jar", "Hello"})
          .exit_code,
      0);
  for (const std::string preset : {"gc", "metrics"}) {
    // The cache was made without -Xverify:all.
    const TracedRun run =
        TraceJava("Hello", "spec=" + preset,
                  {"-Xverify:remote", "-XX:AOTCache=hello.aot", "-cp", "hello.jar"});
    EXPECT_EQ(run.out, untraced.out);
    run.Tool("check");
    if (preset == "metrics") {
      EXPECT_EQ(run.Metric("size.run.value"), "4");
    }
  }
  ExpectRefusal({"-XX:AOTMode=record", "-XX:AOTConfiguration=hello.conf"}, "-XX:AOTMode=record");
}

}  // namespace
}  // namespace startrail
