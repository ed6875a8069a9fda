// Options and spec files as a real JVM takes them.
#include <algorithm>
#include <filesystem>

#include "tests/end_to_end/harness/java.h"

namespace startrail {
namespace {

bool Contains(const std::string& text, std::string_view part) {
  return text.find(part) != std::string::npos;
}

TracedRun TraceWithSpec(const std::string& program, std::string_view spec) {
  return TraceJava(program, "spec=" + WriteScratchFile("my spec.sj", spec));
}

void ExpectStopsBeforeMain(const std::string& options, const std::string& message) {
  const Outcome run = RunProcess(JavaCommand("Hello", {AgentFlag(options)}));
  EXPECT_EQ(run.exit_code, 1);
  EXPECT_EQ(run.out, "");
  EXPECT_TRUE(Contains(run.err, message)) << run.err;
  EXPECT_EQ(std::ranges::count(run.err, '\n'), 1) << run.err;
  for (const auto& file : std::filesystem::directory_iterator(ScratchFolder())) {
    EXPECT_NE(file.path().extension(), ".trail");
  }
}

TEST(StopsBeforeMain, UnknownOption) {
  ExpectStopsBeforeMain("spce=gc", "options:1:1: unknown option 'spce'; did you mean 'spec'?");
}

TEST(StopsBeforeMain, UnknownPreset) { ExpectStopsBeforeMain("spec=metric", "'metrics'?"); }

TEST(StopsBeforeMain, WrongSpecFile) {
  WriteScratchFile("bad.sj", "use gc;\r\n\tevent MethodEntri {}");
  ExpectStopsBeforeMain("spec=bad.sj",
                        "bad.sj:2:8: unknown event 'MethodEntri'; did you mean 'MethodEntry'?");
}

TEST(StopsBeforeMain, WrongOutputPath) {
  ExpectStopsBeforeMain("out=missing/run.trail", "missing/run.trail");
}

TEST(StopsBeforeMain, LeavesAnOldTraceAlone) {
  const std::string old = WriteScratchFile("old", "precious");
  ExpectStopsBeforeMain("out=old,spec=nonsense", "'nonsense'");
  EXPECT_EQ(ReadFile(old), "precious");
}

TEST(Spec, InTheStyleOfStarJRunsWithOneWarning) {
  const TracedRun run = TraceWithSpec("Hello", R"(
    default { env_id: on; recorded: on; method_id: on; obj_id: on; arena_id: on; }
    event InstructionStart { offset: on; }
    event MethodEntry2 {}
    event MethodExit {}
    event Object* { class_id: on; size: on; }
    event Raw* {}
    event Thread* {})");
  EXPECT_EQ(run.out, "Hello, World\n");
  EXPECT_EQ(std::ranges::count(run.err, '\n'), 1) << run.err;
  for (const char* name : {"ObjectMove", "ObjectAlloc.arena_id", "RawMonitorContendedEnter"}) {
    EXPECT_TRUE(Contains(run.err, name)) << run.err;
  }
  run.Tool("check");
  EXPECT_EQ(run.Metric("size.run.value"), "4");
  EXPECT_TRUE(Contains(run.Metric("polymorphism.receiverArityCalls.bin"), "share"));
}

TEST(Spec, LeavesOutWhatItDoesNotSelect) {
  const std::string events =
      TraceWithSpec("Hello", "event ThreadStart { thread_name: yes; }").Tool("print");
  EXPECT_TRUE(Contains(events, "thread_name")) << events;
  for (const char* name : {"group_name", "ClassLoad", "MethodEntry", "JVMInitDone"}) {
    EXPECT_FALSE(Contains(events, name)) << events;
  }
}

TEST(Spec, ScopeKeepsOnlyItsMethods) {
  Counts expected = OracleCounts("ThrowingConstructors", "ThrowingConstructors$");
  std::erase_if(expected, [](const auto& row) { return Contains(row.first, " hook "); });
  const TracedRun run = TraceWithSpec("ThrowingConstructors", R"(
    use metrics;
    scope { include class ThrowingConstructors$*; exclude method *.hook; })");
  run.Tool("check");
  EXPECT_TRUE(SameCounts(run.CountsOf(""), expected));
}

TEST(Spec, ScopeKeepsOnlyItsThreads) {
  const auto instructions = [](const std::string& rule) {
    return TraceWithSpec("Hello", "use bytecode; scope {" + rule + "}").CountsOf("Hello").size();
  };
  EXPECT_EQ(instructions("include thread ma?n;"), 4);
  EXPECT_EQ(instructions("exclude thread main;"), 0);
}

TEST(Spec, CountedKeepsATotalAndNoRecords) {
  uint64_t expected = 0;
  for (const auto& [row, count] : OracleCounts("WideForms", "WideForms")) expected += count;
  const TracedRun run = TraceWithSpec(
      "WideForms", "event InstructionStart { counted: yes; } scope { include class WideForms; }");
  const std::string info = run.Tool("info");
  EXPECT_TRUE(Contains(info, " " + std::to_string(expected) + " (counted")) << expected << info;
  EXPECT_FALSE(Contains(run.Tool("print"), "InstructionStart"));
}

class Preset : public testing::TestWithParam<const char*> {};

TEST_P(Preset, TracesHelloWorldQuietly) {
  const TracedRun run = TraceJava("Hello", std::string("spec=") + GetParam());
  EXPECT_EQ(run.out, "Hello, World\n");
  EXPECT_EQ(run.err, "");
  run.Tool("check");
  EXPECT_TRUE(Contains(run.Tool("print", {"--event", "ClassLoad", "--class", "Hello"}), "Hello"));
}

INSTANTIATE_TEST_SUITE_P(, Preset,
                         testing::Values("gc", "calls", "bytecode", "alloc", "metrics", "lifetimes",
                                         "locks", "heap", "all"),
                         [](const auto& preset) { return preset.param; });

}  // namespace
}  // namespace startrail
