// FlowDecoder says what words mean. The counter has to agree with it, on any words at all.
#include "tools/analyzer/counting/word_counter.h"

#include <random>
#include <sstream>

#include "gtest/gtest.h"
#include "tests/tools/analyzer/sample.h"

namespace startrail {
namespace {

// Writes down the profile, and each thread's stack wherever it has a record.
class Describe : public Operation {
 public:
  // An operation that wants the flow gets every word from the decoder.
  explicit Describe(bool by_decoder) : by_decoder_(by_decoder) {}

  Needs needs() const override { return {.profile = true, .flow = by_decoder_}; }

  std::unique_ptr<Shard> OpenShard(ThreadId /*thread*/, const FlowDecoder& decoder) override {
    return std::make_unique<Stacks>(decoder, out_);
  }

  void Finish(const TraceView& /*trace*/, const Profile& profile,
              const Coverage& coverage) override {
    for (const auto& [id, method] : profile.methods) {
      out_ << "\nmethod " << method.entries << testing::PrintToString(method.counts)
           << testing::PrintToString(std::array{method.depth_sum, method.deepest, method.branches,
                                                method.branches_taken, method.branches_changed,
                                                method.exceptions});
    }
    for (const auto& [site, changes] : profile.call_sites) {
      for (const ReceiverChange& change : changes)
        out_ << "\ncalls " << change.changes << ' ' << change.calls;
    }
    for (const AllocationProfile& site : profile.allocations)
      out_ << "\nobjects " << site.objects << ' ' << site.bytes;
    out_ << "\nexits " << profile.exits << testing::PrintToString(coverage.problems);
  }

  std::string text() const { return out_.str(); }

 private:
  struct Stacks : Shard {
    Stacks(const FlowDecoder& decoder, std::ostream& out) : decoder(decoder), out(out) {}
    void OnRecord(const Record& /*record*/) override {
      for (const Frame& frame : decoder.stack()) out << frame.last << (frame.reached ? "* " : " ");
      out << '\n';
    }

    const FlowDecoder& decoder;
    std::ostream& out;
  };

  bool by_decoder_;
  std::ostringstream out_;
};

class RandomFlow {
 public:
  RandomFlow(const Sample& trace, uint32_t seed) : trace_(trace), random_(seed) {}

  uint32_t Below(size_t bound) { return random_() % bound; }

  // A run of main that calls itself, with one word in `rarity` replaced by any word.
  std::vector<uint32_t> Make(uint32_t rarity, bool repeats) {
    constexpr size_t kPeriod = 300;
    const MainTokens& app = trace_.app;
    std::vector<uint32_t> words = {app.enter};
    for (int depth = 1; words.size() < 10'000;) {
      const uint32_t choice = Below(4);
      if (choice == 0 && depth > 1) {
        words.push_back(app.leave);
        --depth;
      } else if (choice == 1 && depth < 20) {
        words.insert(words.end(), {app.call, kOperandBit | Below(4), app.enter});
        ++depth;
      } else if (choice == 2) {
        words.insert(words.end(), {app.call, kOperandBit | Below(4), trace_.draw});
      } else {
        words.insert(words.end(),
                     {app.allocate, OperandWord(trace_.chars), kOperandBit | Below(300)});
      }
    }
    if (repeats) {
      for (size_t i = kPeriod; i < words.size(); ++i) words[i] = words[i - kPeriod];
    }
    for (uint32_t& word : words) {
      if (Below(rarity) != 0) continue;
      word = Below(5) == 0 ? kOperandBit | Below(5)
                           : MakeWord(static_cast<WordKind>(Below(4)), 1 + Below(14));
    }
    return words;
  }

 private:
  const Sample& trace_;
  std::mt19937 random_;
};

TEST(WordCounter, AgreesWithTheDecoder) {
  for (uint32_t seed = 0; seed < 60; ++seed) {
    Sample trace;
    RandomFlow flow(trace, seed);
    for (const ThreadId thread : {Sample::kMain, Sample::kWorker}) {
      const std::vector<uint32_t> words =
          flow.Make(/*rarity=*/30U << (seed % 10), /*repeats=*/seed % 3 != 0);
      for (auto next = words.begin(); next != words.end();) {
        const auto end = next + std::min<ptrdiff_t>(words.end() - next,
                                                    1 + flow.Below(seed % 2 == 0 ? 300 : 6000));
        trace.Flow(thread, {next, end});
        trace.Emit(thread, RecordId::kGcStart, {0});
        next = end;
      }
    }
    Describe by_decoder(true);
    Describe by_counter(false);
    ASSERT_TRUE(trace.Replay(by_decoder).ok());
    ASSERT_TRUE(trace.Replay(by_counter).ok());
    ASSERT_EQ(by_counter.text(), by_decoder.text()) << "seed " << seed;
  }
}

TEST(SegmentMemo, CountsARepeatedSegmentAtOnceAndLosesNothingWhenFull) {
  const std::vector<FlowNode> nodes = {{.flags = FlowNode::kEnters}, {.flags = FlowNode::kLeaves}};
  const std::string encoded = EncodeFlowNodes(nodes);
  Program program;
  ASSERT_TRUE(
      program.Apply({&CatalogueEntry(RecordId::kFlowTable), std::array<Value, 3>{1, 1, encoded}})
          .ok());
  Tally tally(Schema(), program);
  ThreadHistory thread;
  tally.Follow(thread);
  SegmentMemo memo(tally, /*capacity=*/1);
  memo.StartChunk({.words = {}, .entries = {}, .dictionary = 1});
  std::array<Token, 100> frames = {0, 1, 1};
  size_t depth = 2;
  // Each is summarized at its fourth sighting, and so runs twice.
  for (const auto& [number, words] :
       {std::pair<uint16_t, std::array<uint32_t, 4>>{0, {1, 1, 2, 2}}, {1, {2, 1, 2, 1}}}) {
    for (int sighting = 1; sighting <= 5; ++sighting) {
      SegmentMemo::Summary* summary = memo.Find({number, 4}, words.data());
      ASSERT_EQ(summary != nullptr, sighting >= 4);
      EXPECT_TRUE(summary == nullptr || memo.Run(*summary, frames.data(), depth));
    }
  }
  EXPECT_EQ(depth, 2);
  memo.Flush();
  Profile profile;
  Flaws flaws;
  tally.Take(profile, flaws);
  EXPECT_EQ(profile.methods[MethodId{1}].entries, 8);
  EXPECT_EQ(profile.methods[MethodId{1}].depth_sum, 2 * (3 + 4) + 2 * (2 + 2));
  EXPECT_EQ(profile.exits, 8);
}

TEST(WordCounter, TakesUsualWordsAndStopsAtOthers) {
  const std::vector<FlowNode> nodes = {
      {.flags = FlowNode::kEnters}, {.flags = FlowNode::kLeaves}, {0, 0, 1}};
  const std::string encoded = EncodeFlowNodes(nodes);
  Program program;
  ASSERT_TRUE(
      program.Apply({&CatalogueEntry(RecordId::kFlowTable), std::array<Value, 3>{1, 1, encoded}})
          .ok());
  const FlowTables& tables = program.tables();
  Tally tally(Schema(), program);
  ThreadHistory thread;
  tally.Follow(thread);
  FlowDecoder decoder(tables);
  decoder.Restore({{{MethodId{1}, 1, false}}});
  const std::vector<uint32_t> words = {3, 1, 3, 2, 1, MakeWord(WordKind::kUnwound, 3), 3, 3, 3};
  EXPECT_EQ(WordCounter(tables, tally).Count(decoder, words), 5);
  EXPECT_EQ(decoder.stack().size(), 2);
}

}  // namespace
}  // namespace startrail
