// JVMs in namespaces of their own, which see none of the build and none of the test's files.
#include <unistd.h>

#include <filesystem>

#include "gmock/gmock.h"
#include "tests/end_to_end/harness/java.h"

namespace startrail {
namespace {

using testing::HasSubstr;
using testing::Not;

Argv InNamespaces(const std::string& script, const Argv& arguments) {
  Argv argv = {"unshare", "--mount", "--pid", "--net", "--fork", "sh", "-ec", script, "sh"};
  if (geteuid() != 0) argv.insert(argv.begin() + 1, "--map-root-user");
  argv.insert(argv.end(), arguments.begin(), arguments.end());
  return argv;
}

// Its /tmp runs no code, as under `docker run --tmpfs /tmp`. It has an agent of its own.
class ContainedJvm : public Process {
 public:
  explicit ContainedJvm(const std::string& flag = "-Dunused")
      : Process(InNamespaces(R"(
            read -r pid rest </proc/self/stat; echo "$pid"
            mount -t proc proc /proc
            mount -t tmpfs tmpfs /mnt
            cp "$1"/java/programs/HeapHolder*.class "$1"/libstartrail.so /mnt
            cd /mnt
            for folder in "$1" "$2" /var/tmp; do mount -t tmpfs tmpfs "$folder"; done
            mount -t tmpfs -o noexec tmpfs /tmp
            exec "$3" "$4" -XX:+EnableDynamicAgentLoading HeapHolder busy)",
                             {BuildPath(""), ScratchFolder(), JdkTool("java"), flag})) {
    EXPECT_TRUE(WaitForOutput("ready"));
    id_ = LinesOf(Output()).at(0);
  }

  const std::string& id() const { return id_; }
  Outcome Ask(const std::string& command, Argv arguments) const {
    arguments.insert(arguments.begin(), {command, id_});
    return Startrail(arguments);
  }
  // What is in its temporary folders, other than the JVM's own files.
  std::string Leftovers() const {
    return RunProcess({"find", "/proc/" + id_ + "/root/tmp/", "/proc/" + id_ + "/root/var/tmp/",
                       "-name", "*startrail*"})
        .out;
  }
  void ExpectUndisturbed() {
    const Outcome java = Wait();
    EXPECT_EQ(java.exit_code, 0);
    EXPECT_THAT(java.out, HasSubstr("ready\nhashes "));
    EXPECT_EQ(java.err, "");
  }

 private:
  std::string id_;
};

class Container : public testing::Test {
  void SetUp() override {
    const Outcome trial = RunProcess(InNamespaces("mount -t proc proc /proc", {}));
    if (trial.exit_code != 0) GTEST_SKIP() << "namespaces cannot be made here: " << trial.err;
  }
};

TracedRun TraceAt(const std::string& path) { return {{}, path}; }

TEST_F(Container, AttachBringsBackADumpAndLeavesOneCopyOfTheAgent) {
  ContainedJvm java;
  for (const char* output : {"first.trail", "dump-%p.trail"}) {
    const Outcome attach = java.Ask("attach", {"-o", output});
    ASSERT_EQ(attach.exit_code, 0) << attach.err;
  }
  const TracedRun dump = TraceAt("dump-" + java.id() + ".trail");
  dump.Tool("check");
  EXPECT_THAT(dump.Tool("heap"), HasSubstr("\nHeapHolder$OnStack\t1\t"));
  EXPECT_EQ(java.Leftovers(), "");
  size_t copies = 0;
  for (const std::string& mapping : LinesOf(ReadFile("/proc/" + java.id() + "/maps")))
    copies += Occurrences(mapping, "libstartrail") * Occurrences(mapping, " r-xp ");
  EXPECT_EQ(copies, 1);
  java.ExpectUndisturbed();
}

TEST_F(Container, AttachTakesOurSpecFile) {
  ContainedJvm java;
  WriteScratchFile("own.sj", "event GCFinish { recorded: yes; }");
  const Outcome attach = java.Ask("attach", {"--spec", "own.sj", "--duration", "1s", "-o", "t"});
  ASSERT_EQ(attach.exit_code, 0) << attach.err;
  const std::string records = TraceAt("t").Tool("print");
  EXPECT_THAT(records, HasSubstr("GCFinish"));
  EXPECT_THAT(records, Not(HasSubstr("GCStart")));
  EXPECT_EQ(java.Leftovers(), "");

  EXPECT_THAT(java.Ask("attach", {"--option", "split=1m", "-o", "t"}).err,
              HasSubstr("split= needs a folder that the JVM can see"));
  EXPECT_THAT(java.Ask("attach", {"-o", "own.sj"}).err, HasSubstr("will not replace"));
  TraceAt("t").Tool("check");
  java.ExpectUndisturbed();
}

TEST_F(Container, CtlBringsBackAWholeTrace) {
  for (const std::string parts : {"", ",split=64k"}) {
    SCOPED_TRACE(parts);
    ContainedJvm java("-agentpath:/mnt/libstartrail.so=spec=calls,during=manual,out=in.trail" +
                      parts);
    ASSERT_EQ(java.Ask("ctl", {"start"}).exit_code, 0);
    EXPECT_TRUE(java.WaitUntil([&] {
      EXPECT_THAT(java.Ask("ctl", {"status", "-o", "t.trail"}).err, HasSubstr("lacks its end"));
      return Occurrences(Startrail({"counts", "t.trail", "--by", "method"}).out, "$Churn\t") > 0;
    }));
    const Outcome finish = java.Ask("ctl", {"finish", "-o", "t.trail"});
    ASSERT_EQ(finish.exit_code, 0) << finish.err;
    EXPECT_EQ(finish.err, "");
    TraceAt("t.trail").Tool("check");
    EXPECT_THAT(java.Ask("ctl", {"start"}).err, HasSubstr("the trace has ended"));
    const std::string own = parts.empty() ? "in.trail" : "in.0001.trail";
    EXPECT_THAT(java.Ask("ctl", {"status", "-o", "/proc/" + java.id() + "/cwd/" + own}).err,
                HasSubstr("is the JVM's own trace"));
    java.ExpectUndisturbed();
  }
}

// The kernel is not asked to enforce the limits: the files that tell of them are the test's.
TEST_F(Container, SmallLimitsGiveSmallerBuffersAndTheSameCounts) {
  const Argv flags = {"-XX:-UseContainerSupport", AgentFlag("spec=bytecode,out=small.trail")};
  const Outcome run = RunProcess(InNamespaces(R"(
      mount -t tmpfs tmpfs /sys/fs/cgroup
      mkdir /sys/fs/cgroup/memory
      echo 134217728 | tee /sys/fs/cgroup/memory.max >/sys/fs/cgroup/memory/memory.limit_in_bytes
      mount -t proc proc /proc
      exec "$@")",
                                              JavaCommand("Workload xalan 1 10", flags)));
  ASSERT_EQ(run.exit_code, 0) << run.err;
  const TracedRun small = TraceAt("small.trail");
  EXPECT_THAT(small.Tool("info"), HasSubstr("1/8, for a limit of 128 MB"));
  EXPECT_THAT(RunProcess({"zstd", "-lv", "small.trail"}).out, HasSubstr("(2097152 B)"));
  const char* const prefix = "org.apache.xalan.templates.";
  EXPECT_TRUE(SameCounts(small.CountsOf(prefix),
                         TraceJava("Workload xalan 1 10", "spec=bytecode").CountsOf(prefix)));
}

}  // namespace
}  // namespace startrail
