#include "tools/graph/use_filter.h"

#include <random>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "gtest/gtest.h"

namespace startrail {
namespace {

using enum GraphKind;
using Words = std::vector<GraphWord>;

// Few sites and classes, so that exits and ids often match what they do not belong to.
Words RandomWords(std::mt19937& random) {
  Words words;
  std::vector<uint32_t> sites;
  const auto below = [&](uint32_t limit) { return static_cast<uint32_t>(random() % limit); };
  while (words.size() < 300) {
    const uint32_t choice = below(40);
    const auto place = static_cast<uint32_t>(words.size());
    if (choice < 10) {
      sites.push_back(below(4));
      words.push_back({below(4) / 3, GraphKey(sites.back(), kEnter)});
    } else if (choice < 20 && !sites.empty()) {
      words.push_back({0, GraphKey(sites.back(), kExit)});
      sites.pop_back();
    } else if (choice < 24) {
      words.push_back({below(5) / 4, GraphKey(place, kNew)});
    } else if (choice < 28) {
      words.insert(words.end(),
                   {{place, GraphKey(0, kBorn)}, {below(5) / 4, GraphKey(0, kNumber)}});
    } else if (choice == 28) {
      words.push_back({1, GraphKey(below(4), below(2) == 0 ? kCatch : kExit)});
    } else {
      words.push_back({place, GraphKey(0, choice < 33 ? kHold : kRead)});
    }
  }
  return words;
}

Words Filtered(Words block) {
  Words room(block.size() + 1);
  UseFilter filter(block.data(), room.data());
  for (size_t i = 0; i < block.size(); ++i) {
    const GraphWord word = block[i];
    if (filter.Drops(word)) continue;
    filter.KeepEvent(word, word.kind() == kBorn ? block[i + 1].value : 0);
    if (word.kind() == kBorn) filter.Keep(block[++i]);
  }
  block.resize(filter.Finish());
  return block;
}

// What becomes of each instance, by the rules of docs/design/graph.md.
class Fates {
 public:
  explicit Fates(const Words& words) {
    for (size_t i = 0; i < words.size(); ++i) {
      const GraphWord word = words[i];
      if (word.kind() == kEnter) frames_.push_back(word);
      if (word.kind() == kExit || word.kind() == kCatch) Unwind(word);
      if (word.kind() == kNew) unborn_.emplace_back(word, frames_.size());
      if (word.kind() == kBorn) Pair(word.value, words[i + 1].value);
      if (word.kind() == kHold) absl::StrAppend(&text_, "hold ", word.value, "\n");
    }
    absl::StrAppend(&text_, "ends in ", Frames());
  }
  const std::string& text() const { return text_; }

 private:
  std::string Frames() const {
    return absl::StrJoin(
        frames_, " ", [](std::string* out, GraphWord word) { absl::StrAppend(out, word.site()); });
  }

  void Unwind(GraphWord word) {
    size_t depth = frames_.size();
    while (depth > 0 && frames_[depth - 1].site() != word.site()) --depth;
    if (depth == 0) return;
    for (; !unborn_.empty() && unborn_.back().second >= depth; unborn_.pop_back())
      absl::StrAppend(&text_, "gives up ", unborn_.back().first.site(), "\n");
    frames_.resize(word.kind() == kExit ? depth - 1 : depth);
  }

  void Pair(uint32_t id, uint32_t class_id) {
    bool pairs = !unborn_.empty() && unborn_.back().first.value == class_id;
    for (size_t depth = frames_.size(); pairs && depth > unborn_.back().second; --depth)
      pairs = frames_[depth - 1].value == 0;
    if (!pairs) return absl::StrAppend(&text_, id, " is made in ", Frames(), "\n");
    absl::StrAppend(&text_, id, " is ", unborn_.back().first.site(), "\n");
    unborn_.pop_back();
  }

  Words frames_;
  std::vector<std::pair<GraphWord, size_t>> unborn_;
  std::string text_;
};

TEST(UseFilter, LeavesEachInstanceItsFate) {
  std::mt19937 random(1);
  for (int round = 0; round < 2000; ++round) {
    const Words words = RandomWords(random);
    ASSERT_EQ(Fates(Filtered(words)).text(), Fates(words).text()) << round;
  }
}

TEST(UseFilter, DropsTheCallsAroundAPlainInstance) {
  const GraphWord made{7, GraphKey(21, kNew)};
  const GraphWord born{100, GraphKey(0, kBorn)};
  const GraphWord type{7, GraphKey(0, kNumber)};
  EXPECT_EQ(Filtered({{5, GraphKey(20, kEnter)},
                      made,
                      {0, GraphKey(30, kEnter)},
                      born,
                      type,
                      {0, GraphKey(30, kExit)},
                      {100, GraphKey(25, kRead)},
                      {0, GraphKey(20, kExit)}}),
            (Words{made, born, type}));
}

}  // namespace
}  // namespace startrail
