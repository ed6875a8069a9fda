// The expected values are worked out from programs/Profiled.java and Waits.java.
#include "tests/end_to_end/reports/support.h"

namespace startrail {
namespace {

using testing::Contains;
using testing::IsSupersetOf;
using testing::MatchesRegex;

TEST(Reports, HotMethodsAndLines) {
  const std::string trace = TraceProfiled(1000);
  const std::vector<std::string> methods =
      Columns({"report", "methods", trace}, {"method", "bytecodes", "calls", "objects", "bytes"});
  ASSERT_GE(methods.size(), 2);
  EXPECT_EQ(methods[0], "heavy 9006 1 1000 32000");
  EXPECT_EQ(methods[1], "leaf 4004 1001 0 0");
  EXPECT_THAT(Columns({"report", "methods", trace, "--by", "calls", "-n", "1"}, {"method"}),
              ElementsAre("leaf"));
  EXPECT_THAT(Columns({"report", "methods", trace, "--merge", "class"}, {"class", "bytecodes"}),
              Contains("Profiled$Square 9"));
  EXPECT_THAT(
      Columns({"report", "lines", trace, "-n", "3"}, {"file", "line", "bytecodes", "executions"}),
      ElementsAre("Profiled.java 47 5005 1001", "Profiled.java 37 4004 1001",
                  "Profiled.java 48 4000 1000"));
  EXPECT_THAT(LinesOf(OutputOf(StartrailCommand({"report", "methods", trace, "-n", "1"}))),
              ElementsAre(MatchesRegex("Hot code, of 13,[0-9]{3} bytecodes"),
                          "bytecodes  share  cumulative  calls   bytes  objects  method",
                          MatchesRegex(" +9,006 .* 32,000 +1,000  Profiled.heavy\\(int\\)"),
                          MatchesRegex("and [0-9]+ more; -n 0 shows all")));
}

TEST(Reports, CallersGetWhatTheyCaused) {
  const std::string trace = TraceProfiled();
  EXPECT_THAT(
      Columns({"report", "flat", trace}, {"method", "calls", "self_bytecodes", "total_bytecodes"}),
      IsSupersetOf({"heavy 1 96 136", "light 1 3 7", "leaf 11 44 44", "down 6 39 39"}));
  const std::vector<std::string> edge = {"caller_method", "callee_method", "calls",
                                         "total_bytecodes"};
  EXPECT_THAT(
      Columns({"report", "callers", trace, "--method", "leaf", "--method", "*.down(I)I"}, edge),
      ElementsAre("heavy leaf 10 40", "main down 1 39", "down down 5 32", "light leaf 1 4"));
  EXPECT_THAT(LinesOf(OutputOf(
                  StartrailCommand({"report", "callers", trace, "--method", "Profiled.heavy"}))),
              ElementsAre(HasSubstr("Callers"), HasSubstr("calls"),
                          MatchesRegex(" +136 +1 +from Profiled.main\\(String\\[\\]\\)"),
                          MatchesRegex(".*% +136 +96 +1  Profiled.heavy\\(int\\)"),
                          MatchesRegex(" +40 +10 +to   Profiled.leaf\\(int\\)")));
  // A hidden callee's cost is its caller's own.
  EXPECT_THAT(Columns({"report", "flat", trace, "--space", "app", "--library", "Profiled$"},
                      {"method", "self_bytecodes"}),
              Contains("measure 25"));
  EXPECT_THAT(Columns({"report", "polymorphism", trace}, {"method", "callee", "calls", "receivers",
                                                          "targets", "misses", "top_receivers"}),
              ElementsAre("measure area 5 3 2 4 Profiled$Square 60.0%, Profiled$Circle 20.0%, "
                          "Profiled$Disc 20.0%"));
  EXPECT_THAT(Columns({"report", "allocations", trace, "-n", "1"},
                      {"allocated", "objects", "bytes", "method", "line"}),
              ElementsAre("long[] 10 320 heavy 48"));
}

TEST(Reports, WindowStartsInsideCalls) {
  const std::string trace =
      TraceProfiled(10, "use metrics; window { during: call 2 of Profiled.down; }");
  EXPECT_THAT(Columns({"report", "flat", trace}, {"method", "calls", "total_bytecodes"}),
              ElementsAre("down 5 32", "main 0 32"));
}

TEST(Reports, MeanLeavesOutFramesWithoutACall) {
  const std::string trace = TraceOnly(
      "DeepCalls 100", "DeepCalls*", "use bytecode; window { start: call 100 of DeepCalls.down; }");
  // The last call runs 6 bytecodes. Each of the 99 frames below it then adds and returns.
  EXPECT_THAT(
      Columns({"report", "flat", trace}, {"method", "calls", "total_bytecodes", "mean_bytecodes"}),
      Contains("down 1 204 6"));
}

TEST(Reports, NativeMethodsHaveRows) {
  const std::string trace = TraceOnly("Dedupe set", "Dedupe*, java.lang.System");
  const std::vector<std::string> all =
      Columns({"report", "flat", trace, "--by", "calls"}, {"method", "calls"});
  ASSERT_THAT(all, Contains(testing::StartsWith("arraycopy ")));
  for (const char* report : {"flat", "methods"}) {
    for (const char* by : {"bytecodes", "allocation"}) {
      EXPECT_THAT(Columns({"report", report, trace, "--by", by}, {"method", "calls"}),
                  testing::UnorderedElementsAreArray(all));
    }
  }
  EXPECT_THAT(OutputOf(StartrailCommand({"report", "callers", trace, "--method", "arraycopy"})),
              testing::ContainsRegex(" 25 +from Dedupe.copy.*\n.* java.lang.System.arraycopy"));
  EXPECT_THAT(ReadFile(Export("dot", trace)), HasSubstr("java.lang.System\\narraycopy("));
}

TEST(Reports, PartsGiveWhatOneFileGives) {
  const std::string whole = TraceOnly("Profiled 100000", "Profiled*");
  const std::string parts =
      TraceOnly("Profiled 100000", "Profiled*", "use metrics;", ",split=64k,compress=none");
  EXPECT_THAT(OutputOf({"ls"}), HasSubstr(".0005.trail"));
  for (const char* report : {"flat", "callers"}) {
    EXPECT_EQ(OutputOf(StartrailCommand({"report", report, parts})),
              OutputOf(StartrailCommand({"report", report, whole})));
  }
  for (const char* format : {"collapsed", "lcov"}) {
    EXPECT_EQ(ReadFile(Export(format, parts)), ReadFile(Export(format, whole)));
  }
}

TEST(Reports, SayWhatTheSpecLacks) {
  const std::string trace = TraceProfiled(10, "use calls;");
  EXPECT_THAT(Columns({"report", "flat", trace, "-n", "1"}, {"method", "self_calls"}),
              ElementsAre("leaf 11"));
  const std::vector<std::pair<Argv, std::string>> refusals = {
      {{"report", "flat", trace, "--by", "time"},
       "event MethodEntry { recorded: yes; time: yes; }"},
      {{"report", "lines", trace}, "event InstructionStart"},
      {{"report", "allocations", trace}, "event ObjectAlloc"},
      {{"report", "polymorphism", trace}, "receiver_class: yes"},
      {{"report", "locks", trace}, "event MonitorContendedEnter"},
      {{"export", "lcov", trace, "-o", "-"}, "event InstructionStart"},
  };
  for (const auto& [arguments, message] : refusals) {
    const Outcome outcome = Startrail(arguments);
    EXPECT_EQ(outcome.exit_code, 1) << arguments[1];
    EXPECT_THAT(outcome.err, HasSubstr(message));
    EXPECT_EQ(outcome.out, "");
  }
}

uint64_t NumberAfter(const std::vector<std::string>& rows, const std::string& start) {
  for (const std::string& row : rows) {
    if (row.starts_with(start)) return std::stoull(row.substr(start.size()));
  }
  ADD_FAILURE() << "no row starts with " << start << ": " << testing::PrintToString(rows);
  return 0;
}

constexpr uint64_t kNap = 50'000'000;

void ExpectTimeline(const std::string& trace) {
  std::multimap<std::string, Slice> slices;
  for (const Slice& slice : DecodePerfetto(Export("perfetto", trace, {"--space", "app"}))) {
    slices.emplace(slice.track + slice.stack, slice);
  }
  const std::string nap = "main:Waits.main(String[]);Waits.contend();Waits.nap()";
  ASSERT_EQ(slices.count(nap), 2);
  ASSERT_EQ(slices.count("rival:waitsblocked on Waits$Gate"), 1);
  const Slice& first_nap = slices.lower_bound(nap)->second;
  const Slice& blocked = slices.find("rival:waitsblocked on Waits$Gate")->second;
  EXPECT_GE(first_nap.end - first_nap.start, kNap);
  EXPECT_LT(blocked.start, first_nap.end);
  EXPECT_GT(blocked.end, first_nap.end);
  EXPECT_EQ(slices.count("GCGC full"), 2);

  const uint64_t from = first_nap.start + 1000;
  const Argv window = {"--from",   std::to_string(from) + "ns",
                       "--to",     std::to_string(from + 1000) + "ns",
                       "--thread", "main"};
  std::vector<std::string> clipped;
  for (const Slice& slice : DecodePerfetto(Export("perfetto", trace, window))) {
    clipped.push_back(slice.stack.substr(slice.stack.rfind('.')));
    EXPECT_EQ(std::pair(slice.start, slice.end), std::pair(from, from + 1000));
  }
  EXPECT_THAT(clipped, ElementsAre(".nap()", ".contend()", ".main(String[])"));
  const std::vector<Slice> slow =
      DecodePerfetto(Export("perfetto", trace, {"--min-duration", "50ms"}));
  EXPECT_GE(slow.size(), 7);
  for (const Slice& slice : slow)
    EXPECT_TRUE(slice.track == "GC" || slice.end - slice.start >= kNap);
}

TEST(Reports, TimesLocksAndLifetimes) {
  const std::string trace =
      TraceOnly("Waits", "Waits*, java.util.concurrent.locks.LockSupport",
                "use calls; use lifetimes; use locks; event MethodEntry { time: yes; } "
                "event MethodExit { time: yes; }");
  const std::vector<std::string> own = Columns({"report", "flat", trace}, {"method", "self_nanos"});
  const std::vector<std::string> all =
      Columns({"report", "flat", trace}, {"method", "total_nanos"});
  EXPECT_GE(NumberAfter(own, "nap "), 2 * kNap);
  EXPECT_GE(NumberAfter(own, "collect "), 12 * kNap);
  EXPECT_EQ(NumberAfter(all, "allocate "),
            NumberAfter(own, "allocate ") + NumberAfter(own, "collect "));

  const std::vector<std::string> locks = Columns(
      {"report", "locks", trace}, {"lock", "method", "contentions", "acquisitions", "wait_nanos"});
  EXPECT_GE(NumberAfter(locks, "Waits$Gate run 1 1 "), kNap / 2);
  EXPECT_GE(NumberAfter(locks, "java.util.concurrent.locks.ReentrantLock$NonfairSync  1  "),
            kNap / 2);

  EXPECT_THAT(
      Columns({"report", "allocations", trace},
              {"allocated", "objects", "survivors", "freed", "mean_lifetime", "max_lifetime"}),
      IsSupersetOf({"byte[] 3 0 3 1016 2032", "char[] 1 1 1 4064 4064", "short[] 1 1 0  "}));
  ExpectTimeline(trace);
}

TEST(Reports, SurvivorsOutliveCollectionsAndNotPauses) {
  STARTRAIL_NEEDS_JDK(17);
  const std::string spec =
      WriteScratchFile("own.sj", "use lifetimes; scope { include method Survivors.main; }");
  for (const char* collector : {"-XX:+UseG1GC", "-XX:+UseShenandoahGC"}) {
    const TracedRun run = TraceJava("Survivors", "spec=" + spec, {collector, "-Xmx128m"});
    EXPECT_THAT(
        Columns({"report", "allocations", run.trace}, {"allocated", "objects", "survivors"}),
        Contains("byte[] 500 50"))
        << collector;
  }
}

}  // namespace
}  // namespace startrail
