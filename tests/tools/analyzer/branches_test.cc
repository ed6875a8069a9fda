// A method of many branches runs at random on several threads. The test knows each outcome, and
// the profile must show them however the trace is cut up or the work is shared out.
#include <map>
#include <random>
#include <set>
#include <sstream>
#include <thread>

#include "gtest/gtest.h"
#include "tests/tools/analyzer/sample.h"
#include "tools/analyzer/operations/metric_formats.h"

namespace startrail {
namespace {

using enum Opcode;

constexpr uint16_t kBranches = 150;  // more than fit in two words
constexpr uint16_t kStride = 5;      // iconst_0, ifeq over the nop, nop
constexpr uint64_t kThreads = 3;

class BranchingRun : public Sample {
 public:
  explicit BranchingRun(bool in_parts) : Sample(Header(in_parts)) {
    AddMethod();
    for (int turn = 0; turn < 24; ++turn) {
      const ThreadId thread{1 + random_() % kThreads};
      std::vector<uint32_t>& words = pending_[thread];
      const size_t size = turn % 5 == 0 ? 1 + random_() % 50 : 3000;
      while (words.size() < size) Loop(thread, words);
      const std::vector<uint32_t> chunk(words.begin(), words.begin() + size);
      words.erase(words.begin(), words.begin() + size);
      Write(thread, chunk);
      if (in_parts && turn % 7 == 6) NextPart();
    }
    for (const auto& [thread, words] : pending_) Write(thread, words);
  }

  uint64_t branches = 0;
  uint64_t taken = 0;
  uint64_t changed = 0;
  MethodId method{};

 private:
  struct Tokens {
    Token test, nop;
  };

  static TraceHeader Header(bool in_parts) {
    TraceHeader header = HeaderFor("use metrics;");
    header.part = in_parts ? 1 : 0;
    return header;
  }

  // Every third nop starts a path of its own, so only the next word shows that branch's outcome.
  // The other nops continue the path, and so does the test after each of those.
  static bool IsOpen(size_t branch) { return branch % 3 == 2; }

  void AddMethod() {
    MethodSketch sketch{"run", kAccStatic};
    std::vector<FlowNode> nodes;
    for (uint16_t i = 0; i < kBranches; ++i) {
      sketch.code.insert(sketch.code.end(), {kIconst0, kIfeq, 0, 4, kNop});
      for (const bool continues : {true, false}) {
        if (continues && (i == 0 || IsOpen(i - 1))) continue;
        const auto node = static_cast<Token>(nodes.size());
        nodes.push_back({continues ? 1U : 0U, static_cast<uint16_t>(i * kStride + 1), 2});
        nodes.push_back({IsOpen(i) ? 0U : 1U, static_cast<uint16_t>(i * kStride + 4), 1});
        (continues ? continued_ : fresh_)[i] = {node + 2, node + 3};
      }
    }
    sketch.code.emplace_back(kReturn);
    nodes.push_back({0, kBranches * kStride, 1, FlowNode::kLeaves});
    method = AddClass({.name = "Branchy", .methods = {sketch}}).first_method;
    first_ = AddTable(method, nodes);
    leave_ = first_ + nodes.size() + 1;
  }

  void Loop(ThreadId thread, std::vector<uint32_t>& words) {
    words.push_back(first_);
    // A few patterns recur, so that the flow has segments that repeat and some that do not.
    std::minstd_rand pattern(random_() % 4 == 0 ? random_() : 1 + random_() % 3);
    bool after_fresh_nop = false;
    for (uint16_t i = 0; i < kBranches; ++i) {
      const bool jumps = pattern() % 4 == 0;
      const auto [last, is_first] = last_.try_emplace({thread, i}, jumps);
      ++branches;
      taken += jumps ? 1 : 0;
      changed += std::exchange(last->second, jumps) != jumps ? 1 : 0;

      if (after_fresh_nop) words.pop_back();
      const Tokens& tokens = after_fresh_nop ? continued_[i] : fresh_[i];
      if (jumps || IsOpen(i)) words.push_back(first_ + tokens.test);
      if (!jumps) words.push_back(first_ + tokens.nop);
      after_fresh_nop = !after_fresh_nop && !jumps && !IsOpen(i);
    }
    words.push_back(leave_);
    const std::vector<uint32_t> calls = RunOfMain({circle, random_() % 2 == 0 ? circle : square});
    words.insert(words.end(), calls.begin(), calls.end());
  }

  void Write(ThreadId thread, const std::vector<uint32_t>& words) {
    Flow(thread, words);
    FlowDecoder& decoder = decoders_.try_emplace(thread, tables()).first->second;
    FlowVisitor nobody;
    decoder.Feed(words, nobody);
  }

  void NextPart() {
    std::vector<Checkpoint> checkpoints;
    checkpoints.reserve(decoders_.size());
    for (const auto& [thread, decoder] : decoders_)
      checkpoints.push_back({thread, decoder.state()});
    writer().EndPart();
    writer().StartPart(checkpoints);
  }

  std::mt19937 random_{1};
  std::map<uint16_t, Tokens> fresh_;
  std::map<uint16_t, Tokens> continued_;
  Token first_ = 0;
  Token leave_ = 0;
  std::map<std::pair<ThreadId, uint16_t>, bool> last_;
  std::map<ThreadId, std::vector<uint32_t>> pending_;
  std::map<ThreadId, FlowDecoder> decoders_;
};

// Keeps the profile, and notes on which of our threads its shards run.
class Witness : public Operation {
 public:
  explicit Witness(Needs needs) : needs_(std::move(needs)) {}

  Needs needs() const override { return needs_; }
  std::unique_ptr<Shard> OpenShard(ThreadId /*thread*/, const FlowDecoder& /*decoder*/) override {
    return needs_.flow ? std::make_unique<Runners>(runners) : nullptr;
  }
  void Finish(const TraceView& /*trace*/, const Profile& whole, const Coverage& coverage) override {
    EXPECT_EQ(coverage.problems, std::vector<std::string>());
    profile = whole;
  }

  Profile profile;
  std::set<std::thread::id> runners;

 private:
  struct Runners : Shard {
    explicit Runners(std::set<std::thread::id>& all) : all(all) {}
    void OnEnter(MethodId /*method*/) override { own.insert(std::this_thread::get_id()); }
    void Close() override { all.merge(own); }

    std::set<std::thread::id>& all;
    std::set<std::thread::id> own;
  };

  Needs needs_;
};

TEST(Branches, HaveTheOutcomesThatRan) {
  for (const bool in_parts : {false, true}) {
    BranchingRun run(in_parts);
    for (const bool by_decoder : {false, true}) {
      for (const size_t jobs : {1, 3}) {
        SCOPED_TRACE(testing::Message() << in_parts << by_decoder << jobs);
        Witness witness({.profile = true, .flow = by_decoder, .parallel = true});
        ASSERT_TRUE(run.Replay(witness, {jobs}).ok());
        const MethodProfile& method = witness.profile.methods[run.method];
        EXPECT_EQ(method.branches, run.branches);
        EXPECT_EQ(method.branches_taken, run.taken);
        EXPECT_EQ(method.branches_changed, run.changed);
      }
    }
  }
}

TEST(ParallelReplay, GivesTheSameMetricsOnAnyNumberOfCoresAndFromParts) {
  const auto json = [](bool in_parts, size_t jobs) {
    std::ostringstream out;
    WriteMetrics("json", BranchingRun(in_parts).Report({}, {jobs}), out);
    return out.str();
  };
  const std::string expected = json(false, 1);
  EXPECT_EQ(json(false, 2), expected);
  EXPECT_EQ(json(false, 8), expected);
  EXPECT_EQ(json(true, 1), expected);
  EXPECT_EQ(json(true, 2), expected);
}

TEST(ParallelReplay, IsOnlyForShardsThatOptIn) {
  BranchingRun run(/*in_parts=*/false);
  const auto runners = [&](bool parallel, size_t jobs) {
    Witness witness({.flow = true, .parallel = parallel});
    EXPECT_TRUE(run.Replay(witness, {jobs}).ok());
    return witness.runners;
  };
  const std::set<std::thread::id> only_this = {std::this_thread::get_id()};
  EXPECT_EQ(runners(true, 2).size(), 2);
  EXPECT_EQ(runners(true, 1), only_this);
  EXPECT_EQ(runners(false, 2), only_this);
}

}  // namespace
}  // namespace startrail
