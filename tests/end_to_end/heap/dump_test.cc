#include <csignal>

#include "tests/end_to_end/heap/tables.h"

namespace startrail {
namespace {

Row Triggers(const std::string& trace) { return Column(Output({"heap", trace, "--list"}), 1); }

TEST(HeapDump, AgreesWithTheJvmsOwn) {
  const std::string trace = NewScratchPath(".trail");
  const std::string own = NewScratchPath(".hprof.gz");
  Process java(JavaCommand("HeapHolder", {AgentFlag("spec=heap,heapdump=signal,out=" + trace)}));
  ASSERT_TRUE(java.WaitForOutput("ready"));
  Argv jcmd = {JdkTool("jcmd"), std::to_string(java.pid()), "GC.heap_dump", own};
  if (JdkRelease() >= 17) jcmd.emplace_back("-gz=1");
  ASSERT_EQ(RunProcess(jcmd).exit_code, 0);
  java.Signal(SIGQUIT);
  ASSERT_TRUE(java.WaitUntil([&] { return Events(trace, "HeapDumpEnd") > 0; }));
  java.Wait();
  EXPECT_EQ(Triggers(trace), Row{"signal"});

  // A few dozen objects belong to hidden threads, or hang on what JVMTI does not show. Among those
  // is an int[0] for each class that is not yet initialised.
  const ClassTotals ours = ByClass(Output({"heap", trace}));
  const ClassTotals theirs = ByClass(Output({"heap", own}));
  int64_t objects = 0;
  int64_t difference = 0;
  for (const auto& [name, totals] : theirs) {
    objects += totals[0];
    if (name != "int[]") difference += std::abs(totals[0] - CountOf(ours, name));
    if (name.starts_with("HeapHolder") || name == "long[]") {
      EXPECT_EQ(CountOf(ours, name), totals[0]) << name;
      EXPECT_EQ(ours.at(name)[1], totals[1]) << name;
    }
  }
  for (const auto& [name, totals] : ours) difference += theirs.contains(name) ? 0 : totals[0];
  EXPECT_EQ(CountOf(theirs, "HeapHolder$OnlyInClassValue"), 1);
  EXPECT_LT(difference, objects / 100);

  for (const std::string& dump : {trace, own}) {
    EXPECT_TRUE(Has(Output({"heap", dump, "--path", "HeapHolder$OnStack"}),
                    "local variable in HeapHolder.main (HeapHolder.java:"));
  }
}

TEST(HeapDump, LeavesOutADeadLoaderAndTheAgent) {
  const TracedRun run = TraceJava("HeapHolder", "spec=metrics,heapdump=exit");
  const std::string file = NewScratchPath(".hprof");
  Output({"export", "hprof", run.trace, "-o", file});
  const ClassTotals totals = ByClass(run.Tool("heap"));
  EXPECT_EQ(CountOf(totals, "HeapHolder$Child"), 1);
  EXPECT_EQ(CountOf(totals, "HeapHolder$Dropped"), 0);
  const std::string bytes = ReadFile(file);
  EXPECT_FALSE(Has(bytes, "java/lang/StartrailProbes"));
  EXPECT_FALSE(Has(bytes, "Startrail agent"));
  EXPECT_EQ(Startrail({"heap", file}).err, "");  // it would tell of objects without a root
}

TEST(HeapDump, ShowsNoThreadAndDrawsNoHashFromTheProgram) {
  const auto hashes = [](const std::string& options, int signal) {
    const std::string trace = NewScratchPath(".trail");
    Process java(JavaCommand("HeapHolder", {AgentFlag(options + ",out=" + trace), "-Xint"}));
    EXPECT_TRUE(java.WaitForOutput("ready"));
    java.Signal(signal);
    EXPECT_TRUE(java.WaitUntil([&] { return signal == 0 || Events(trace, "HeapDumpEnd") > 0; }));
    const std::string out = java.Wait().out;
    EXPECT_FALSE(Has(out, "sees"));
    // The last is that of an object in the dump, to which the walk gives a hash since JDK 21.
    const std::string line = out.substr(out.rfind("hashes"));
    return JdkRelease() < 21 ? line : line.substr(0, line.rfind(' '));
  };
  EXPECT_EQ(hashes("spec=heap,heapdump=signal", SIGQUIT), hashes("spec=heap,heapdump=signal", 0));
}

TEST(HeapDump, AFullHeapIsDumpedAndTheProgramRecovers) {
  const TracedRun run = TraceJava("OutOfMemoryRecovery", "spec=heap,heapdump=oom", {"-Xmx16m"});
  EXPECT_EQ(run.out,
            ReadFile(SourcePath("tests/end_to_end/programs/expected/OutOfMemoryRecovery.txt")));
  EXPECT_EQ(run.exit_code, 0);
  EXPECT_EQ(Triggers(run.trace).back(), "oom");
  const Row largest = Rows(run.Tool("heap")).front();
  EXPECT_EQ(largest[0], "java.lang.Object[]");
  EXPECT_GT(std::stoll(largest[2]), 8 << 20);
}

TEST(HeapDump, FollowsEveryNthCollection) {
  const std::string trace = NewScratchPath(".trail");
  Process java(JavaCommand(
      "HeapHolder busy", {AgentFlag("spec=heap,heapdump=gc:3,out=" + trace), "-XX:+UseSerialGC"}));
  ASSERT_TRUE(java.WaitUntil([&] {
    return Rows(Startrail({"heap", trace, "--list"}).out).size() > 2;
  }));
  java.Wait();
  // The collection that the JVM's death overtakes is recorded, and has no dump.
  const size_t collections = Events(trace, "GCFinish");
  EXPECT_LE(Triggers(trace).size(), collections / 3);
  EXPECT_GE(Triggers(trace).size(), (collections - 1) / 3);
}

TEST(HeapDump, TravelsThroughSplitFilesAndPipes) {
  const TracedRun run = TraceJava("HeapHolder", "spec=heap,heapdump=exit,split=64k,compress=gzip");
  const std::string second = run.trace.substr(0, run.trace.rfind('.')) + ".0002.trail";
  EXPECT_EQ(CountOf(ByClass(Output({"heap", second})), "HeapHolder$Leaf"), 2);

  const std::string socket = "unix:" + ScratchFolder() + "/s";
  Process heap(StartrailCommand({"heap", socket}));
  RunProcess(JavaCommand("HeapHolder", {AgentFlag("spec=heap,heapdump=exit,out=" + socket)}));
  EXPECT_EQ(CountOf(ByClass(heap.Wait().out), "HeapHolder$Leaf"), 2);
}

TEST(HeapDump, ANamedMethodShowsWhatEachSiteHasAdded) {
  const std::string spec =
      WriteScratchFile("s.sj", "use lifetimes; heapdump { method HeapHolder.checkpoint; }");
  const TracedRun run = TraceJava("HeapHolder", "spec=" + spec);
  EXPECT_EQ(Triggers(run.trace), (Row{"method", "method"}));

  // makePile makes an Object[10] of 56 bytes at offset 2, and ten long[1000] of 8,016 at offset 19.
  const std::vector<Row> sites = Rows(run.Tool("heap", {"--by", "site"}));
  const std::string descriptor = "()[Ljava/lang/Object;";
  for (const Row& row : std::vector<Row>{
           {"HeapHolder", "makePile", descriptor, "2", "java.lang.Object[]", "1", "56", "80216"},
           {"HeapHolder", "makePile", descriptor, "19", "long[]", "10", "80160", "80160"}}) {
    EXPECT_EQ(std::count(sites.begin(), sites.end(), row), 1) << row[4];
  }
  const ClassTotals growth = ByClass(run.Tool("heap", {"--growth"}));
  EXPECT_EQ(CountOf(growth, "long[]"), 10);
  EXPECT_EQ(CountOf(growth, "HeapHolder$Child"), 0);

  const auto path = [&](const char* dump) {
    return Column(run.Tool("heap", {"--dump", dump, "--path", "HeapHolder$Child"}), 1);
  };
  EXPECT_EQ(path("1"), path("2"));
  EXPECT_TRUE(Has(
      run.Tool("print", {"--event", "ObjectAlloc", "--format", "jsonl", "--method", "*<clinit>"}),
      "\"obj_id\":" + path("1").back() + ","));
}

}  // namespace
}  // namespace startrail
