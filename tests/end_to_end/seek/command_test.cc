// startrail stack, and the file in which it keeps its index.
#include <gmock/gmock.h>
#include <sys/stat.h>

#include <filesystem>
#include <fstream>

#include "tests/end_to_end/harness/java.h"

namespace startrail {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

constexpr const char* kColumns = "class\tmethod\tdescriptor\tline\tplace\tvalues\tthread\n";
// From the source of Wander.
const std::string kLastDescent =
    std::string(kColumns) +
    "Wander\tdescend\t(I)V\t45\tWander.descend#3\t\tmain\n"
    "Wander\tdescend\t(I)V\t45\tWander.descend#2\t\tmain\n"
    "Wander\tdescend\t(I)V\t45\tWander.descend#1\t\tmain\n"
    "Wander\tmain\t([Ljava/lang/String;)V\t61\tWander.main#1\t\tmain\n";

TracedRun TraceWander(const std::string& walks = "10") {
  return TraceJava(
      "Wander " + walks,
      "spec=" + WriteScratchFile("own.sj", "use bytecode; scope { include class Wander*; }"));
}

Outcome StackAt(const std::string& trace, const std::string& place, const Argv& more = {}) {
  Argv command = StartrailCommand({"stack", trace, "--at", place, "--format", "tsv"});
  command.insert(command.begin(), {"env", "XDG_CACHE_HOME=" + ScratchFolder() + "/cache"});
  command.insert(command.end(), more.begin(), more.end());
  return RunProcess(command);
}

ino_t InodeOf(const std::string& path) {
  struct stat status {};
  EXPECT_EQ(stat(path.c_str(), &status), 0) << path;
  return status.st_ino;
}

TEST(StackCommand, ShowsLinesAndPlaces) {
  const std::string trace = TraceWander().trace;
  for (const char* place : {"Wander.descend#3", "Wander.descend#last", "desc*#3"}) {
    EXPECT_EQ(StackAt(trace, place).out, kLastDescent) << place;
  }
  EXPECT_THAT(
      StackAt(trace, "end", {"--thread", "main"}).out,
      testing::StartsWith(kColumns + std::string("Wander\tdescend\t(I)V\t46\tWander.descend#3")));
  // Overloads share their numbers, unless the place has a descriptor.
  EXPECT_THAT(StackAt(trace, "Wander.step(I)I", {"--thread", "brief-7"}).out,
              HasSubstr("Wander\tstep\t(I)I\t17\tWander.step#2\t\tbrief-7\n"
                        "Wander\tstep\t(J)I\t13\tWander.step#1\t\tbrief-7\n"
                        "Wander\twalk\t(Ljava/util/Random;I)I\t21\tWander.walk#1\t\tbrief-7\n"));
  const std::string piped = "cat \"$1\" | \"$0\" stack - --at Wander.descend#3 --format tsv";
  EXPECT_EQ(RunProcess({"sh", "-c", piped, StartrailCommand({})[0], trace}).out, kLastDescent);

  for (const auto& [place, code, message] :
       {std::tuple("Wander.descend#4", 1, "has 3 calls of Wander.descend"),
        std::tuple("Wander.descent", 1, "matches no method"), std::tuple("1h", 1, "trace ends at"),
        std::tuple("0s", 1, "no thread"), std::tuple("Wander.walk#0", 2, "is no place"),
        std::tuple("15", 2, "is no place")}) {
    const Outcome outcome = StackAt(trace, place);
    EXPECT_EQ(outcome.exit_code, code) << place;
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
  EXPECT_THAT(StackAt(trace, "end", {"--thread", "mian"}).err, HasSubstr("matches no thread"));
}

TEST(StackCommand, TrustsOnlyASoundIndexOfTheSameTrace) {
  const std::string trace = TraceWander().trace;
  const std::string index = trace + ".index";
  const std::string answer = StackAt(trace, "Wander.walk#last").out;
  EXPECT_EQ(fs::status(index).permissions(), fs::perms::owner_read | fs::perms::owner_write);
  const ino_t first = InodeOf(index);
  EXPECT_EQ(StackAt(trace, "Wander.walk#last").out, answer);
  EXPECT_EQ(InodeOf(index), first);

  const std::string other = TraceWander("20").trace;
  const std::string other_answer = StackAt(other, "Wander.walk#last").out;
  ASSERT_NE(other_answer, answer);
  const std::string sound = ReadFile(index);
  std::string flipped = sound;
  flipped[sound.size() / 2] ^= 1;
  for (const std::string& bytes :
       {flipped, sound.substr(0, 100), std::string(), ReadFile(other + ".index")}) {
    std::ofstream(index) << bytes;
    EXPECT_EQ(StackAt(trace, "Wander.walk#last").out, answer);
    EXPECT_EQ(ReadFile(index), sound);
  }

  std::ofstream(trace) << ReadFile(other);
  EXPECT_EQ(StackAt(trace, "Wander.walk#last").out, other_answer);
  fs::resize_file(trace, fs::file_size(trace) - 10);
  for (int use = 0; use < 2; ++use) {
    const Outcome cut = StackAt(trace, "Wander.main");
    EXPECT_EQ(cut.exit_code, 3);
    EXPECT_THAT(cut.err, HasSubstr("cut short"));
    EXPECT_THAT(cut.out, HasSubstr("Wander.main#1"));
  }
}

TEST(StackCommand, UsesTheCacheFolderRatherThanReplaceAnotherFile) {
  const std::string trace = TraceWander().trace;
  std::ofstream(trace + ".index") << "my notes";
  EXPECT_EQ(StackAt(trace, "Wander.descend#3").out, kLastDescent);
  EXPECT_EQ(ReadFile(trace + ".index"), "my notes");
  const std::string cached = fs::directory_iterator(ScratchFolder() + "/cache/startrail")->path();
  const ino_t first = InodeOf(cached);
  EXPECT_EQ(StackAt(trace, "Wander.descend#3").out, kLastDescent);
  EXPECT_EQ(InodeOf(cached), first);
}

}  // namespace
}  // namespace startrail
