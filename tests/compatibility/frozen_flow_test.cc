// Holds the commands to what they print for the traces in v1/flow/, which its README describes.
#include <algorithm>
#include <filesystem>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/checksum.h"
#include "gmock/gmock.h"
#include "tests/end_to_end/harness/golden.h"
#include "tests/end_to_end/harness/java.h"

namespace startrail {
namespace {

constexpr const char* kFlowFolder = "tests/compatibility/v1/flow/";

// What a transcript's commands can use. Its arguments are the tool, the schema and the script.
constexpr const char* kShellFunctions = R"sh(
  export LC_ALL=C
  tool=$0 schema=$1 script=$2
  startrail() { "$tool" "$@"; }
  pprof_samples() {
    gzip -d | protoc --decode=perftools.profiles.Profile -I "${schema%/*}" "$schema" |
      awk -f "$script" | sort
  }
  sqlite_tables() {
    sqlite3 "$1" "SELECT 'SELECT * FROM [' || name || '];' FROM sqlite_master
                  WHERE type = 'table' ORDER BY name" | sqlite3 -header "$1"
  }
)sh";

// A long or binary output is given by its first lines and a checksum.
std::string Abridged(const std::string& output) {
  constexpr size_t kMostBytesShownWhole = 2000;
  constexpr size_t kMostBytesOfHead = 600;
  const bool is_text = output.ends_with('\n') && output.find('\0') == std::string::npos;
  if (output.empty() || (is_text && output.size() <= kMostBytesShownWhole)) return output;
  const size_t head = is_text ? output.rfind('\n', kMostBytesOfHead) + 1 : 0;
  return absl::StrCat(output.substr(0, head), "[", output.size(), " bytes in all, XXH3 ",
                      absl::Hex(ChecksumOf(output), absl::kZeroPad16), "]\n");
}

// Copies, so that no command can write beside the traces in the source tree.
class FrozenFlow : public testing::Test {
  void SetUp() override {
    for (const auto& file : std::filesystem::directory_iterator(SourcePath(kFlowFolder))) {
      if (file.path().extension() == ".trail") std::filesystem::copy(file.path(), ScratchFolder());
    }
  }
};

class Transcript : public FrozenFlow, public testing::WithParamInterface<std::string> {};

TEST_P(Transcript, HasWhatItsCommandsPrint) {
  const std::string transcript = absl::StrCat(kFlowFolder, "transcripts/", GetParam(), ".txt");
  std::string actual;
  for (const std::string& line : LinesOf(ReadFile(SourcePath(transcript)))) {
    if (!line.starts_with("$ ")) continue;
    const Outcome now = RunProcess(
        {"bash", "-o", "pipefail", "-c", kShellFunctions + line.substr(2), BuildPath("startrail"),
         PPROF_SCHEMA, SourcePath("tests/compatibility/pprof_samples.awk")});
    absl::StrAppend(&actual, actual.empty() ? "" : "\n", line, "\n", Abridged(now.out));
    for (const std::string& message : LinesOf(now.err)) {
      absl::StrAppend(&actual, "[stderr] ", message, "\n");
    }
    if (now.exit_code != 0) absl::StrAppend(&actual, "[exit code ", now.exit_code, "]\n");
  }
  ASSERT_NE(actual, "");
  EXPECT_TRUE(EqualsGolden(transcript, actual));
}

std::vector<std::string> TranscriptNames() {
  std::vector<std::string> names;
  for (const auto& file :
       std::filesystem::directory_iterator(SourcePath(kFlowFolder) + "transcripts")) {
    names.push_back(file.path().stem());
  }
  std::ranges::sort(names);
  return names;
}

INSTANTIATE_TEST_SUITE_P(, Transcript, testing::ValuesIn(TranscriptNames()),
                         [](const auto& name) { return name.param; });

// The transcripts are the tool's own output. The values below follow from the programs' source.

TracedRun Frozen(const std::string& name) { return {{}, name + ".trail"}; }

size_t ExitsByException(const TracedRun& run, const std::string& method) {
  return Occurrences(run.Tool("print", {"--event", "MethodExit", "--method", method}),
                     "by_exception=true");
}

// In the last 30,000 of 60,000 rounds, nine in ten throw. Two of those nine get to maybeThrow.
TEST_F(FrozenFlow, HasExceptionsThatUnwind) {
  const TracedRun run = Frozen("exceptions");
  EXPECT_EQ(run.CountsOf("MidBlockThrows", "method")["MidBlockThrows maybeThrow (Z)V"],
            30000 + 3000 + 6000);
  EXPECT_EQ(ExitsByException(run, "MidBlockThrows.block"), 27000);
}

// Stages 0 to 8 have 2,000 rounds each, and all but the last throw. Reflection then runs stage 3.
TEST_F(FrozenFlow, HasConstructorsThatThrow) {
  const TracedRun run = Frozen("exceptions");
  Counts calls = run.CountsOf("ThrowingConstructors", "method");
  EXPECT_EQ(calls["ThrowingConstructors$Leaf <init> (I)V"], 8 * 2000 + 1);
  EXPECT_EQ(calls["ThrowingConstructors$Leaf <init> (II)V"], 7 * 2000 + 1);
  EXPECT_EQ(ExitsByException(run, "ThrowingConstructors$Leaf.<init>(I)V"), 7 * 2000 + 1);
  EXPECT_EQ(ExitsByException(run, "ThrowingConstructors$Leaf.<init>(II)V"), 5 * 2000 + 1);
}

// One thread in the scope recovers in each of ten rounds.
TEST_F(FrozenFlow, HasStackOverflows) {
  const TracedRun run = Frozen("window");
  EXPECT_EQ(Occurrences(run.Tool("print", {"--event", "Lost"}), "stack-overflow"), 1);
  Counts calls = run.CountsOf("StackOverflowRecovery", "method");
  EXPECT_EQ(ExitsByException(run, "StackOverflowRecovery.plain"),
            calls["StackOverflowRecovery plain (I)I"]);
  EXPECT_EQ(calls["StackOverflowRecovery leaf (I)I"], 10);
}

// It opens at the 100th nested call of withFinally, and closes before the 40,000th of onWorker.
TEST_F(FrozenFlow, HasAWindow) {
  const TracedRun run = Frozen("window");
  Counts calls = run.CountsOf("", "method");
  EXPECT_EQ(ExitsByException(run, "StackOverflowRecovery.withFinally"),
            calls["StackOverflowRecovery withFinally ()V"] + 99);
  EXPECT_EQ(calls["Rounds onWorker ()V"], 39999);
}

// 200 threads work, and one sleeps.
TEST_F(FrozenFlow, HasVirtualThreadsAndTheJdk) {
  const TracedRun run = Frozen("jdk");
  Counts calls = run.CountsOf("", "method");
  EXPECT_EQ(calls["VirtualClassLoads work ()V"], 200);
  EXPECT_EQ(calls["java.lang.VirtualThread run (Ljava/lang/Runnable;)V"], 201);
  EXPECT_EQ(Occurrences(run.Tool("print", {"--event", "ThreadStart"}), "VirtualThreads"), 201);
}

// Of three batches of 1,000 objects, the first two die.
TEST_F(FrozenFlow, HasLifetimes) {
  const std::string sites =
      RunProcess(StartrailCommand({"report", "allocations", "timed.trail", "--format", "jsonl"}))
          .out;
  for (const char* batch : {"1000,.*First", "1000,.*Second", "0,.*Third"}) {
    EXPECT_THAT(LinesOf(sites), testing::Contains(testing::ContainsRegex(absl::StrCat(
                                    R"("objects":1000,"survivors":1000,"freed":)", batch))));
  }
}

}  // namespace
}  // namespace startrail
