// Reads the export as a simulator would, which knows only its layout.
#include <gmock/gmock.h>

#include <set>

#include "tests/end_to_end/graph/graph_runs.h"

namespace startrail {
namespace {

using testing::ContainsRegex;

uint64_t Hex(const std::string& word) { return std::stoull(word, nullptr, 16); }

struct Simulator {
  struct Object {
    std::string type;
    uint64_t born;
    std::map<std::string, std::string> fields = {};
  };

  void Take(const std::vector<std::string>& words) {
    const char kind = words[0][0];
    if (std::string_view("NAIV").find(kind) != std::string_view::npos) {
      ASSERT_EQ(words.size(), 7);
      if (kind == 'N' || kind == 'A') clock += Hex(words[2]);
      ASSERT_TRUE(alive.emplace(words[1], Object{words[3], clock}).second);
    } else if (kind == 'D') {
      const Object& object = alive.at(words[1]);
      lifetimes[object.type].insert(clock - object.born);
      alive.erase(words[1]);
    } else if (kind == 'U') {
      ASSERT_EQ(words.size(), 6);
      ASSERT_TRUE(words[3] == "0" || alive.contains(words[3]));
      ++updates[alive.at(words[2]).type];
      std::string& field = alive.at(words[2]).fields.try_emplace(words[4], "0").first->second;
      ASSERT_EQ(std::exchange(field, words[3]), words[1]);
    } else if (kind == 'M') {
      ASSERT_TRUE(alive.contains(words[2]));
      stacks[words[3]].push_back(words[1]);
    } else {
      ASSERT_EQ(words.size(), kind == 'X' ? 5 : 4);
      ASSERT_EQ(stacks[words.back()].back(), words[1]);
      stacks[words.back()].pop_back();
    }
  }

  uint64_t clock = 0;
  std::map<std::string, Object> alive = {{"0", {"statics", 0}}};
  std::map<std::string, std::multiset<uint64_t>> lifetimes;
  std::map<std::string, int> updates;  // by the holder's type
  std::map<std::string, std::vector<std::string>> stacks;
};

Simulator Simulate(const TracedRun& run) {
  const Outcome tool =
      Startrail({"export", "gctrace", run.trace, "-o", "-", "--names", "names.txt"});
  EXPECT_EQ(tool.exit_code, 0) << tool.err;
  Simulator simulator;
  for (const absl::string_view line : absl::StrSplit(tool.out, '\n', absl::SkipEmpty())) {
    simulator.Take(absl::StrSplit(line, ' '));
    if (!testing::Test::HasFailure()) continue;
    ADD_FAILURE() << line;
    break;
  }
  for (const auto& [id, object] : simulator.alive) {
    for (const auto& [field, target] : object.fields) EXPECT_TRUE(simulator.alive.contains(target));
  }
  return simulator;
}

TEST(GcTrace, HasEachDeathInItsPlace) {
  Simulator simulator = Simulate(TraceDeaths());
  const std::multiset<uint64_t>& boxes = simulator.lifetimes["LDeaths$Box;"];
  EXPECT_EQ(simulator.updates["LDeaths$Swapped;"], 5 * 6);
  // 50 temporaries have each of these, and the others are in the comments of Deaths.java.
  EXPECT_EQ(boxes.count(1000), 50);
  EXPECT_EQ(boxes.count(7000), 50 + 5 + 5);
  const std::string names = ReadFile(ScratchFolder() + "/names.txt");
  EXPECT_THAT(names, ContainsRegex("\nF S 0x[0-9a-f]+ kept 0x[0-9a-f]+ Deaths LDeaths.Box;\n"));
  EXPECT_THAT(names, ContainsRegex("\nN 0x[0-9a-f]+ 0x[0-9a-f]+ Deaths spend .I.V S\n"));
  EXPECT_THAT(names, ContainsRegex("\nS 0x[0-9a-f]+ 0x[0-9a-f]+ 0x[0-9a-f]+ .B 1\n"));
}

TEST(GcTrace, HoldsTogetherUnderRaces) {
  Simulator simulator = Simulate(TraceGraph("RacingWrites", "spec=graph", {"-Dplaces=500"}));
  EXPECT_GT(simulator.lifetimes["LRacingWrites$Value;"].size(), 0);
}

}  // namespace
}  // namespace startrail
