// CompiledMethodLoad against the JVM's own lists of compiled code.
#include <set>

#include "tests/end_to_end/events/records.h"

namespace startrail {
namespace {

std::vector<Fields> CompilationsOf(const std::string& trace, const std::string& prefix) {
  std::vector<Fields> records = Records(trace, "CompiledMethodLoad");
  std::erase_if(records, [&](const Fields& record) {
    return record.at("method_id").find(":" + prefix) == std::string::npos;
  });
  return records;
}

// Its lines are "id tier state method [blob, first instruction - end]".
std::vector<std::vector<std::string>> CodeListOfMix(const Process& java) {
  const Outcome jcmd =
      RunProcess({JdkTool("jcmd"), std::to_string(java.pid()), "Compiler.codelist"});
  return Matches(jcmd.out, R"(HotLoop\.mix\S* \[\w+, (\w+) - (\w+)\])");
}

void ExpectCodeAndLines(const Fields& record) {
  EXPECT_EQ(record.at("code"), "(" + record.at("code_size") + "-bytes)");
  const auto pairs = Matches(record.at("lineno_table"), R"((\d+),(\d+))");
  EXPECT_EQ(std::to_string(pairs.size()), record.at("lineno_table_size"));
  std::set<std::string> lines;
  for (const auto& pair : pairs) {
    EXPECT_LE(std::stoll(pair[1]), std::stoll(record.at("code_size")));
    lines.insert(pair[2]);
  }
  EXPECT_EQ(lines, (std::set<std::string>{"4", "5", "6"}));
}

void ExpectListed(const std::vector<Fields>& records, const std::vector<std::string>& listed) {
  const uint64_t start = std::stoull(listed[1], nullptr, 16);
  for (const Fields& record : records) {
    if (std::stoull(record.at("code_address")) != start) continue;
    const uint64_t size = std::stoull(record.at("code_size"));
    const uint64_t with_stubs = std::stoull(listed[2], nullptr, 16) - start;
    // JDK 11 shows an agent the instructions without the stubs that follow them.
    EXPECT_TRUE(JdkRelease() == 11 ? size < with_stubs : size == with_stubs)
        << size << " against " << with_stubs;
    return ExpectCodeAndLines(record);
  }
  ADD_FAILURE() << "not in the trace: " << listed[0];
}

TEST(Compilations, AreThoseThatTheJvmLists) {
  for (const std::string preset : {"gc", "bytecode"}) {
    SCOPED_TRACE(preset);
    WriteScratchFile("jit.sj", "use " + preset + "; event CompiledMethodLoad { *: yes; }");
    const std::string trace = NewScratchPath(".trail");
    Process java(JavaCommand(
        "HotLoop", {"-Xbatch", "-XX:+PrintCompilation", AgentFlag("spec=jit.sj,out=" + trace)}));
    ASSERT_TRUE(java.WaitForOutput("ready"));
    const auto listed = CodeListOfMix(java);
    const std::string printed = java.Wait().out;

    const std::vector<Fields> records = CompilationsOf(trace, "HotLoop.mix");
    EXPECT_EQ(records.size(), Matches(printed, R"(HotLoop::mix \(\d+ bytes\)\n)").size());
    ASSERT_FALSE(listed.empty());
    for (const auto& code : listed) ExpectListed(records, code);
    EXPECT_TRUE(CompilationsOf(trace, "HotLoop.cold").empty());
    EXPECT_TRUE(CompilationsOf(trace, "java.lang.StartrailProbes").empty());
    EXPECT_EQ(RunProcess(StartrailCommand({"check", trace})).exit_code, 0);
  }
}

// With probes, C1's frames would double the memory of a parked virtual thread.
TEST(Compilations, ParkingGoesStraightToC2) {
  STARTRAIL_NEEDS_JDK(21);
  const auto tiers = [](const std::string& preset) {
    const TracedRun run =
        TraceJava("ParkOften", "spec=" + preset, {"-Xbatch", "-XX:+PrintCompilation"});
    std::set<std::string> found;
    for (const auto& match : Matches(run.out, R"( (\d) +\S+LockSupport::parkNanos )")) {
      found.insert(match[1]);
    }
    return found;
  };
  EXPECT_TRUE(tiers("gc").contains("3"));
  EXPECT_EQ(tiers("metrics"), std::set<std::string>{"4"});
}

TEST(Compilations, AnAttachGetsTheCodeThatIsThere) {
  Process java(JavaCommand("HotLoop", {"-Xbatch"}));
  ASSERT_TRUE(java.WaitForOutput("ready"));
  WriteScratchFile("jit.sj",
                   "event CompiledMethodLoad { *: yes; } scope { include class HotLoop; }");
  const Outcome attach =
      RunProcess(StartrailCommand({"attach", std::to_string(java.pid()), "-o", "t.trail",
                                   "--duration", "50ms", "--spec", "jit.sj"}));
  ASSERT_EQ(attach.exit_code, 0) << attach.err;
  const auto listed = CodeListOfMix(java);
  ASSERT_FALSE(listed.empty());
  ExpectListed(CompilationsOf("t.trail", "HotLoop.mix"), listed.back());
  EXPECT_TRUE(CompilationsOf("t.trail", "java.").empty());
}

}  // namespace
}  // namespace startrail
