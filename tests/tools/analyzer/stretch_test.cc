// FlowDecoder says what words mean. All that takes stretches has to agree with it, on any words.
#include <map>
#include <random>
#include <sstream>
#include <tuple>

#include "gmock/gmock.h"
#include "tests/tools/analyzer/sample.h"
#include "tools/analyses/branch_counts.h"
#include "tools/analyses/call_graph.h"
#include "tools/analyses/call_tree.h"
#include "tools/analyzer/operations/checker.h"
#include "tools/analyzer/replay/trigger.h"

namespace startrail {
namespace {

using testing::PrintToString;

// Is never due, but makes replay go word by word.
struct EveryWord : Trigger {
  EveryWord() : Trigger("", UINT64_MAX) {}
  Needs needs() const override { return {.flow = true}; }
};

// The figures of a profile that need no bytecode.
struct PlainCounts {
  bool operator==(const PlainCounts&) const = default;

  std::map<MethodId, std::array<uint64_t, 4>> methods;  // entries, depths, deepest, instructions
  std::map<std::tuple<MethodId, ClassId, ClassId>, uint64_t> changes;
  std::map<ClassId, uint64_t> calls;
  std::map<ThreadId, uint64_t> instructions;
  uint64_t objects = 0;
  uint64_t exits = 0;
};

// Counts them one event at a time, and only where a method is on the stack, if it is given one.
class CountPlainly : public Transformer {
 public:
  explicit CountPlainly(MethodId under) : under_(under) {}

  Needs needs() const override { return {.flow = true}; }
  void Start(const TraceView& trace) override { tables_ = &trace.program.tables(); }
  std::unique_ptr<Shard> OpenShard(ThreadId thread, const FlowDecoder& decoder) override {
    return std::make_unique<Thread>(*this, thread, decoder.stack());
  }

  PlainCounts counts;

 private:
  struct Thread : Shard {
    Thread(CountPlainly& all, ThreadId id, const std::vector<Frame>& stack)
        : all(all), id(id), stack(stack) {}

    bool Counts() const {
      return all.under_ == MethodId::kNone || std::ranges::count(stack, all.under_, &Frame::method);
    }
    void OnEnter(MethodId method) override {
      if (!Counts()) return;
      auto& [entries, depths, deepest, instructions] = all.counts.methods[method];
      ++entries;
      depths += stack.size();
      deepest = std::max<uint64_t>(deepest, stack.size());
    }
    void OnExit(MethodId /*method*/, bool /*by_exception*/) override {
      all.counts.exits += Counts();
    }
    void OnPath(Token token, uint32_t skip) override {
      if (!Counts()) return;
      const Path& path = (*all.tables_)[token];
      all.counts.methods[path.method][3] += path.instructions - skip;
      all.counts.instructions[id] += path.instructions - skip;
    }
    void OnCallReceiver(Token token, ClassId type) override {
      if (type == ClassId::kNone || !Counts()) return;
      const MethodId site = (*all.tables_)[token].method;  // each has one
      const ClassId before = std::exchange(latest[site], type);
      if (before != type) ++all.counts.changes[{site, before, type}];
      ++all.counts.calls[type];
    }
    void OnAllocation(Token /*token*/, ClassId /*type*/, uint32_t /*length*/) override {
      all.counts.objects += Counts();
    }

    CountPlainly& all;
    ThreadId id;
    const std::vector<Frame>& stack;
    std::map<MethodId, ClassId> latest;
  };

  MethodId under_;
  const FlowTables* tables_ = nullptr;
};

// Keeps the profile, and each thread's stack wherever it has a record.
class KeepProfile : public Operation {
 public:
  Needs needs() const override { return {.profile = true}; }
  std::unique_ptr<Shard> OpenShard(ThreadId /*thread*/, const FlowDecoder& decoder) override {
    return std::make_unique<Stacks>(decoder, text);
  }

  void Finish(const TraceView& /*trace*/, const Profile& profile,
              const Coverage& /*coverage*/) override {
    for (const auto& [id, method] : profile.methods) {
      text << "\nmethod " << PrintToString(method.counts)
           << PrintToString(std::array{method.branches, method.branches_taken,
                                       method.branches_changed, method.exceptions});
      if (method.entries + method.instructions == 0) continue;
      counts.methods[id] = {method.entries, method.depth_sum, method.deepest, method.instructions};
    }
    for (const auto& [site, rows] : profile.call_sites) {
      for (const ReceiverChange& row : rows) {
        if (row.changes != 0) counts.changes[{site.method, row.from, row.to}] += row.changes;
        if (row.calls != 0) counts.calls[row.to] += row.calls;
      }
    }
    for (const AllocationProfile& site : profile.allocations) {
      counts.objects += site.objects;
      text << "\nobjects " << PrintToString(site.sizes);
    }
    for (const auto& [id, thread] : profile.threads) {
      counts.instructions[id] = thread.app_instructions + thread.lib_instructions;
      text << "\nlibrary " << thread.lib_instructions;
    }
    counts.exits = profile.exits;
  }

  PlainCounts counts;
  std::ostringstream text;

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
};

// Two threads take turns in runs of main that call themselves and a second class like it.
class RandomRun : public Sample {
 public:
  explicit RandomRun(uint32_t seed) : other(AddApp("Other")), random_(seed) {
    const uint32_t rarity = 30U << (seed % 10);
    std::array<std::vector<uint32_t>, 2> flows = {Make(rarity, seed % 3 != 0),
                                                  Make(rarity, seed % 3 != 0)};
    while (!flows[0].empty() || !flows[1].empty()) {
      const size_t turn = Below(2);
      std::vector<uint32_t>& words = flows[turn];
      const auto end = words.begin() + std::min<ptrdiff_t>(std::ssize(words),
                                                           1 + Below(seed % 2 == 0 ? 300 : 6000));
      Flow(turn == 0 ? kMain : kWorker, {words.begin(), end});
      Emit(turn == 0 ? kMain : kWorker, RecordId::kGcStart, {0});
      words.erase(words.begin(), end);
    }
  }

  const MainTokens other;

 private:
  uint32_t Below(size_t bound) { return random_() % bound; }

  // One word in `rarity` is replaced by any word.
  std::vector<uint32_t> Make(uint32_t rarity, bool repeats) {
    std::vector<uint32_t> words = {app.enter};
    std::array<std::vector<uint32_t>, 3> patterns;
    while (words.size() < 10'000) {
      std::vector<uint32_t>& pattern = patterns[Below(patterns.size())];
      if (pattern.empty() || !repeats || Below(60) == 0) pattern = MakeCall();
      words.insert(words.end(), pattern.begin(), pattern.end());
    }
    for (uint32_t& word : words) {
      if (Below(rarity) != 0) continue;
      word = Below(5) == 0 ? kOperandBit | Below(5)
                           : MakeWord(static_cast<WordKind>(Below(4)), 1 + Below(14));
    }
    return words;
  }

  std::vector<uint32_t> MakeCall() {
    std::vector<uint32_t> words;
    std::vector<const MainTokens*> stack = {&app};
    while (words.size() < 150 || stack.size() > 1) {
      const MainTokens& top = *stack.back();
      const uint32_t choice = words.size() < 150 ? Below(5) : 0;
      if (choice == 0 && stack.size() > 1) {
        words.push_back(top.leave);
        stack.pop_back();
      } else if (choice == 1) {
        stack.push_back(Below(3) == 0 ? &other : &app);
        words.insert(words.end(), {top.call, kOperandBit | Below(4), stack.back()->enter});
      } else if (choice == 2) {
        words.insert(words.end(), {top.call, kOperandBit | Below(4), draw});
      } else if (choice == 3) {
        words.insert(words.end(), {top.again, top.test});
      } else {
        words.insert(words.end(), {top.allocate, OperandWord(chars), kOperandBit | Below(300)});
      }
    }
    return words;
  }

  std::mt19937 random_;
};

std::string Text(const Costs& costs) {
  return PrintToString(
      std::array{costs.calls, costs.bytecodes, costs.objects, costs.bytes, costs.outside_calls});
}

// All that the analyses of stretches give.
std::string Analyse(RandomRun& run, uint32_t seed, bool by_word) {
  const LabelRule labels{.space = seed % 4 == 0 ? Space::kApp : Space::kWhole};
  const RunPart part = seed % 5 == 0 ? RunPart{.under = {"Other.main"}} : RunPart();
  KeepProfile profile;
  CallTree tree({.labels = labels,
                 .by_thread = seed % 7 < 3,
                 .by_class = seed % 7 > 1,
                 .max_nodes = seed % 8 == 0 ? 400U : 100'000U});
  CallGraph graph(labels);
  BranchCounts branches;
  Checker checker;
  EveryWord every_word;
  std::vector<Operation*> operations = {&profile, &tree, &graph, &branches};
  if (seed % 5 != 0) operations.push_back(&checker);
  if (by_word) operations.push_back(&every_word);
  EXPECT_TRUE(run.Replay(operations, {1 + seed % 4, part, seed % 9 < 3 ? 3U : 1000U}).ok());

  std::ostringstream& text = profile.text;
  for (uint32_t node = 0; node < tree.shape().size(); ++node) {
    text << '\n'
         << tree.shape().parent(node) << tree.LabelOf(node).name << Text(tree.costs()[node]);
  }
  for (const CallGraph::Node& node : graph.nodes()) {
    text << '\n' << Text(node.self) << Text(node.total) << Text(node.in_calls);
  }
  for (const CallGraph::Edge& edge : graph.edges()) text << '\n' << edge.calls << Text(edge.total);
  for (size_t to = 0; to < 12; ++to) text << ' ' << branches.Taken(run.app.method, 1, to);
  text << PrintToString(checker.verdict().faults) << PrintToString(checker.verdict().notes);
  return text.str();
}

TEST(Stretches, GiveWhatTheDecoderGivesWordByWord) {
  for (uint32_t seed = 0; seed < 60; ++seed) {
    RandomRun run(seed);
    ASSERT_EQ(Analyse(run, seed, /*by_word=*/false), Analyse(run, seed, /*by_word=*/true))
        << "seed " << seed;
  }
}

TEST(Stretches, GiveTheProfileOfPlainCounting) {
  for (uint32_t seed = 0; seed < 30; ++seed) {
    RandomRun run(seed);
    const bool under = seed % 10 == 9;
    CountPlainly plain(under ? run.other.method : MethodId::kNone);
    KeepProfile whole;
    ASSERT_TRUE(run.Replay(std::array<Operation*, 2>{&plain, &whole}).ok());
    const RunPart part = under ? RunPart{.under = {"Other.main"}} : RunPart();
    KeepProfile profile;
    ASSERT_TRUE(run.Replay(profile, {1 + seed % 4, part}).ok());
    ASSERT_GT(plain.counts.exits, 100);
    ASSERT_EQ(profile.counts, plain.counts) << "seed " << seed;
  }
}

TEST(Stretches, CoverMostWordsAndManyAreCached) {
  struct Takes : Transformer {
    struct Forward : Shard {
      explicit Forward(Takes& takes) : takes(takes) {}
      bool TakeStretch(const Stretch& stretch) override {
        (stretch.cached() ? takes.cached : takes.uncached) += stretch.words.size();
        return true;
      }
      Takes& takes;
    };
    Needs needs() const override { return {.flow = true, .flow_calls = kFlowPath | kFlowStretch}; }
    std::unique_ptr<Shard> OpenShard(ThreadId /*thread*/, const FlowDecoder& /*decoder*/) override {
      return std::make_unique<Forward>(*this);
    }
    size_t cached = 0;
    size_t uncached = 0;
  } takes;
  KeepProfile profile;
  ASSERT_TRUE(RandomRun(29).Replay(std::array<Operation*, 2>{&takes, &profile}).ok());
  EXPECT_GT(takes.cached, 5'000);
  EXPECT_GT(takes.cached + takes.uncached, 19'000);
}

}  // namespace
}  // namespace startrail
