// Paths that have no word: by hand, and against random flows in which every path has one.
#include <map>
#include <random>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "proto/flow/flow_walker.h"
#include "proto/flow/words.h"

namespace startrail {
namespace {

using enum FlowNode::Flag;

// Method n has the tokens from 100 n.
constexpr Token kTableTokens = 100;

absl::Status AddMethod(FlowTables& tables, Token method, Selector selector,
                       std::vector<FlowNode> paths) {
  paths.insert(paths.begin(), {{.flags = kEnters, .selector = selector}, {.flags = kLeaves}});
  return tables.Add(MethodId{method}, uint64_t{method} * kTableTokens, EncodeFlowNodes(paths));
}

// "(1 102 )" is a call of method 1 that ran one path.
struct EventText : FlowVisitor {
  void Enter(const Path& path) { absl::StrAppend(&text, "(", static_cast<int>(path.method), " "); }
  void Run(Token token, uint32_t /*skip*/) { absl::StrAppend(&text, token, " "); }
  void Operand(Token /*token*/, ClassId id, uint32_t /*length*/) {
    absl::StrAppend(&text, "on ", static_cast<int>(id), " ");
  }
  void Throw(Token /*token*/, bool caught) { text += caught ? "caught " : "threw "; }
  void Exit(const Frame& /*frame*/, bool by_exception) { text += by_exception ? "!) " : ") "; }
  void Fault(uint32_t /*word*/) { text += "fault "; }

  void Take(const Step& step) {
    if (step.enters != 0) absl::StrAppend(&text, "(", step.method, " ");
    Run(step.token, 0);
    if (step.returns != 0) text += ") ";
    if (step.operand_words != 0) Operand(step.token, ClassId{step.operand}, 0);
  }

  std::string text;
};

//   1: f() { g(); h(); }     2: g() {}     3: h() {}     4: <clinit> {}     6: other() {}
//   5: down(n) { if (n > 0) { down(n - 1); } }           7: send() { g(); x.h(); }
class ImpliedPaths : public testing::Test {
 protected:
  static constexpr uint32_t kG = 202, kH = 302, kInitialiser = 402, kOther = 602;
  static constexpr uint32_t kInF = InUntracedCallWord(100), kAtG = FramePlaceOperand(2, 1);

  ImpliedPaths() {
    const auto add = [&](Token method, Selector selector, const std::vector<FlowNode>& paths) {
      EXPECT_TRUE(AddMethod(tables_, method, selector, paths).ok());
    };
    const FlowNode leaf{0, 0, 1, kEnters | kLeaves};
    add(1, 1,
        {{0, 0, 1, kEnters | kCalls, Operands::kNone, 2, 3},
         {0, 3, 1, kCalls, Operands::kNone, 3, 4},
         {0, 6, 1, kLeaves}});
    for (const Token method : {2, 3, 4, 6}) add(method, method == 4 ? 0 : method, {leaf});
    add(5, 5, {leaf, {0, 5, 4, kEnters | kCalls, Operands::kNone, 5, 4}, {0, 8, 1, kLeaves}});
    add(7, 7,
        {{0, 0, 1, kEnters | kCalls, Operands::kNone, 2, 3},
         {0, 4, 2, kCalls, Operands::kCallReceiver, 3, 4},
         {0, 7, 1, kLeaves}});
  }

  std::string Decode(const std::vector<uint32_t>& words) {
    FlowDecoder decoder(tables_);
    EventText events;
    decoder.Feed(words, events);
    return events.text;
  }

  FlowTables tables_;
};

TEST_F(ImpliedPaths, RunWhenTheCalleeReturns) {
  EXPECT_EQ(Decode({102, kG, kH}), "(1 102 (2 202 ) 103 (3 302 ) 104 ) ");
  EXPECT_EQ(Decode({503, 503, 502}), "(5 503 (5 503 (5 502 ) 504 ) 504 ) ");
  EXPECT_EQ(Decode({702, kG, kOperandBit | 9, kH}), "(7 702 (2 202 ) 703 on 9 (3 302 ) 704 ) ");
}

TEST_F(ImpliedPaths, WaitForWhatTheJvmRunsOnTheWayToTheCallee) {
  EXPECT_EQ(Decode({102, kInitialiser, kOther, kG}), "(1 102 (4 402 ) (6 602 ) (2 202 ) 103 ");
}

TEST_F(ImpliedPaths, DoNotRunAfterAnException) {
  const uint32_t unwound = MakeWord(WordKind::kUnwound, 503);
  EXPECT_EQ(Decode({503, 503, unwound, MakeWord(WordKind::kCaught, 503), kG}),
            "(5 503 (5 503 threw !) caught (2 202 ) ");
  EXPECT_EQ(Decode({102, kG, MakeWord(WordKind::kUnwound, 103)}), "(1 102 (2 202 ) 103 threw !) ");
}

TEST_F(ImpliedPaths, AreMadeUpForAfterAnUntracedCallee) {
  EXPECT_EQ(Decode({102, kOther, kH}), "(1 102 (6 602 ) 103 (3 302 ) 104 ) ");
  EXPECT_EQ(Decode({102, MakeWord(WordKind::kUnwound, 103)}), "(1 102 103 threw !) ");
  EXPECT_EQ(Decode({702, kOperandBit | 9, kH}), "(7 702 703 on 9 (3 302 ) 704 ) ");
  // Method 6 has no paths here, and both callees of f are untraced.
  EXPECT_EQ(Decode({600, 102, 601}), "(6 (1 102 103 104 ) ) ");
}

TEST_F(ImpliedPaths, DoNotTakeACallOfAnUntracedCalleeForTheNextOne) {
  // An untraced g calls h.
  EXPECT_EQ(Decode({102, kInF, kAtG, kH, MakeWord(WordKind::kUnwound, 102)}),
            "(1 102 (3 302 ) threw !) ");
  EXPECT_EQ(Decode({102, kInF, kAtG, kH, kH}), "(1 102 (3 302 ) 103 (3 302 ) 104 ) ");
}

TEST_F(ImpliedPaths, DoNotRunWhenAnUntracedCalleeHasCalledItsNamesake) {
  EXPECT_EQ(Decode({102, kInF, kAtG, kG, MakeWord(WordKind::kUnwound, 102)}),
            "(1 102 (2 202 ) threw !) ");
  EXPECT_EQ(Decode({102, kInF, kAtG, kG, kInF, kAtG, kG, kH}),
            "(1 102 (2 202 ) (2 202 ) 103 (3 302 ) 104 ) ");
  // The untraced callee catches what its own throws.
  EXPECT_EQ(Decode({102, kInF, kAtG, 200, MakeWord(WordKind::kUnwound, 201), kH}),
            "(1 102 (2 threw !) 103 (3 302 ) 104 ) ");
  // It calls its caller, whose first word is the one at which that stands.
  EXPECT_EQ(Decode({503, InUntracedCallWord(500), FramePlaceOperand(3, 1), 503, 502,
                    MakeWord(WordKind::kUnwound, 503)}),
            "(5 503 (5 503 (5 502 ) 504 ) threw !) ");
}

TEST_F(ImpliedPaths, RunUpToTheUntracedCallThatIsNamed) {
  // Both callees of f are untraced, and the second calls g.
  EXPECT_EQ(Decode({600, 102, kInF, FramePlaceOperand(3, 1), kG, 601}),
            "(6 (1 102 103 (2 202 ) 104 ) ) ");
  // The callee of down is untraced and calls it. The inner one returns, and the outer one throws.
  const uint32_t in_down = InUntracedCallWord(500);
  const uint32_t outer = FramePlaceOperand(3, 1);
  EXPECT_EQ(Decode({503, in_down, outer, 503, in_down, outer, MakeWord(WordKind::kUnwound, 503)}),
            "(5 503 (5 503 504 ) threw !) ");
  // The untraced g calls down, whose own callee is untraced; then f goes on to h.
  EXPECT_EQ(Decode({102, kInF, kAtG, 503, kH}), "(1 102 (5 503 504 ) 103 (3 302 ) 104 ) ");
}

TEST_F(ImpliedPaths, RunOnlyAsFarAsAStoppedFrameHadCome) {
  const auto stopped = [&](std::vector<uint32_t> words, Token method, uint16_t node, size_t frames,
                           Token returned) {
    words.insert(words.end(), {StoppedWord(method), FramePlaceOperand(node, frames),
                               kOperandBit | returned, MakeWord(WordKind::kUnwound, method + 1)});
    return Decode(words);
  };
  // f is hit just after g has returned, and then in its call of h.
  EXPECT_EQ(stopped({102}, 100, 2, 1, kG), "(1 102 (2 202 ) threw !) ");
  EXPECT_EQ(stopped({102}, 100, 3, 1, kG), "(1 102 (2 202 ) 103 threw !) ");
  EXPECT_EQ(stopped({102, kG}, 100, 3, 1, 0), "(1 102 (2 202 ) 103 threw !) ");
  // Each frame of a recursion in turn, as the returns go by.
  EXPECT_EQ(stopped({503, 503}, 500, 2, 3, 502), "(5 503 (5 503 (5 502 threw !) ");
  EXPECT_EQ(stopped({503, 503}, 500, 3, 2, 502), "(5 503 (5 503 (5 502 ) threw !) ");
  EXPECT_EQ(stopped({503, 503}, 500, 3, 1, 502), "(5 503 (5 503 (5 502 ) 504 ) threw !) ");
  // A frame that has had no word yet.
  EXPECT_EQ(stopped({503}, 500, 3, 2, 0), "(5 503 (5 threw !) ");
}

TEST_F(ImpliedPaths, FollowFromACheckpoint) {
  FlowDecoder decoder(tables_);
  decoder.Restore({{{MethodId{1}, 103}}});
  EventText events;
  decoder.Feed(kH, events);
  EXPECT_EQ(events.text, "(3 302 ) 104 ) ");
}

TEST_F(ImpliedPaths, MustLieFurtherOnInTheirMethod) {
  for (const uint16_t implied : {2, 3, 4}) {
    EXPECT_THAT(
        std::string(AddMethod(tables_, 8, 8,
                              {{0, 5, 1, kCalls, Operands::kNone, 2, implied}, {0, 2, 1, kLeaves}})
                        .message()),
        testing::HasSubstr("implies an impossible path"));
  }
}

// Runs methods that call one another. Each is a row of paths, of which all but the last call.
class RandomCalls {
 public:
  explicit RandomCalls(uint32_t seed) : random_(seed) {
    for (Token method = 1; method <= kCalledByJvm; ++method) {
      std::vector<FlowNode> paths = {{0, 0, 1, kEnters | kLeaves}};
      for (uint16_t i = 1, calls = 1 + random_() % 3; i <= calls + 1; ++i) {
        FlowNode& path = paths.emplace_back(FlowNode{0, i, 1, i > calls ? kLeaves : kCalls});
        if (i == 1) path.flags |= kEnters;
        if (i > calls) break;
        path.selector = 1 + random_() % kMethods;
        if (random_() % 4 == 0) path.operands = Operands::kCallReceiver;
        if (random_() % 4 != 0) path.implied = paths.size() + kReturnNode + 1;
      }
      EXPECT_TRUE(AddMethod(tables, method, method % kCalledByJvm, paths).ok());
      for (FlowNode& path : paths) path.implied = 0;
      EXPECT_TRUE(AddMethod(plain_tables, method, 0, paths).ok());
    }
    while (words.size() < 20'000) {
      // The same few calls come again and again, as in a program.
      random_.seed(seed + choices_() % 3);
      Call(1 + random_() % kMethods, /*depth=*/2 + seed % 7);
    }
  }

  FlowTables tables, plain_tables;
  std::vector<uint32_t> words, plain_words;

 private:
  static constexpr Token kMethods = 4;
  static constexpr Token kCalledByJvm = kMethods + 1;

  void Write(uint32_t word, bool is_implied = false) {
    plain_words.push_back(word);
    if (!is_implied) words.push_back(word);
  }

  // Gives false if it throws.
  bool Call(Token method, uint32_t depth) {  // NOLINT(misc-no-recursion)
    Token token = method * kTableTokens + kReturnNode + (depth == 0 || random_() % 8 == 0 ? 1 : 2);
    for (Write(token); tables[token].calls(); ++token) {
      const Path& call = tables[token];
      if (call.has_call_receiver()) Write(kOperandBit | random_() % 2);
      if (choices_() % 2000 == 0) Call(kCalledByJvm, depth - 1);
      if (choices_() % 5000 == 0 || !Call(call.selector, depth - 1)) {
        Write(MakeWord(WordKind::kUnwound, token));
        return false;
      }
      Write(token + 1, call.implied != 0);
    }
    return true;
  }

  std::mt19937 random_;
  std::mt19937 choices_;
};

struct Walked {
  std::string events;
  size_t cached_words = 0;
};

// Cuts the words where their content says, so that segments repeat.
Walked WalkInSegments(const FlowTables& tables, const std::vector<uint32_t>& words,
                      size_t cached_segments) {
  SegmentDictionary dictionary;
  std::map<std::vector<uint32_t>, uint16_t> numbers;
  std::vector<uint16_t> segments;
  std::vector<uint32_t> open;
  for (const uint32_t word : words) {
    if (open.size() == kMaxSegmentWords || (open.size() >= 6 && word % kTableTokens == 2)) {
      if (numbers.emplace(open, numbers.size()).second)
        dictionary.Add({reinterpret_cast<const char*>(open.data()), open.size() * sizeof word});
      segments.push_back(numbers[std::exchange(open, {})]);
    }
    open.push_back(word);
  }
  FlowWalker walker(tables, cached_segments);
  FlowDecoder decoder(tables);
  FlowDecoder skipping(tables);
  FlowWalker skipper(tables, cached_segments);
  const ChunkWords chunk(dictionary, segments, open, words.size());
  walker.Start(chunk);
  skipper.Start(chunk);
  EventText events;
  size_t cached_words = 0;
  for (size_t left = words.size(); left > 0;) {
    const size_t taken = std::min<size_t>(left, 500);
    for (size_t count = taken; count > 0;) {
      const Stretch& stretch = walker.Next(count, decoder);
      if (!stretch.usual) {
        decoder.Feed(stretch.words, events);
        continue;
      }
      for (const Step& step : stretch.steps()) events.Take(step);
      cached_words += stretch.cached() ? stretch.words.size() : 0;
      decoder.Apply(stretch.effect);
    }
    skipper.Skip(taken, skipping);
    EXPECT_EQ(skipping.stack(), decoder.stack());
    left -= taken;
  }
  return {events.text, cached_words};
}

std::string EventsOf(const FlowTables& tables, const std::vector<uint32_t>& words) {
  EventText events;
  FlowDecoder(tables).Feed(words, events);
  return events.text;
}

testing::AssertionResult SameEvents(const std::string& events, const std::string& expected) {
  if (events == expected) return testing::AssertionSuccess();
  const size_t at = std::ranges::mismatch(events, expected).in1 - events.begin();
  const size_t from = at - std::min<size_t>(at, 100);
  return testing::AssertionFailure() << "\n"
                                     << events.substr(from, 150) << "\nin place of\n"
                                     << expected.substr(from, 150);
}

TEST(RandomImpliedPaths, GiveTheEventsOfAFlowWithEveryWord) {
  for (uint32_t seed = 0; seed < 14; ++seed) {
    const RandomCalls run(seed);
    ASSERT_LT(run.words.size(), run.plain_words.size());
    const std::string expected = EventsOf(run.plain_tables, run.plain_words);
    ASSERT_TRUE(SameEvents(EventsOf(run.tables, run.words), expected)) << "seed " << seed;
    const Walked walked = WalkInSegments(run.tables, run.words, seed % 3 == 0 ? 20 : 10'000);
    ASSERT_TRUE(SameEvents(walked.events, expected)) << "seed " << seed;
    EXPECT_GT(walked.cached_words, seed % 3 == 0 ? 0 : run.words.size() / 2) << "seed " << seed;
  }
}

TEST(RandomImpliedPaths, GiveStretchesThatAgreeWithTheDecoderAfterDamage) {
  for (uint32_t seed = 0; seed < 14; ++seed) {
    RandomCalls run(seed);
    std::mt19937 random(seed);
    for (uint32_t& word : run.words) {
      if (random() % 200 == 0) word = run.words[random() % run.words.size()];
    }
    ASSERT_TRUE(SameEvents(WalkInSegments(run.tables, run.words, 10'000).events,
                           EventsOf(run.tables, run.words)))
        << "seed " << seed;
  }
}

TEST_F(ImpliedPaths, OfOneWordMayBeMoreThanAStretchHolds) {
  std::vector<uint32_t> words;
  for (int round = 0; round < 6; ++round) {
    words.insert(words.end(), 3 * kMaxSteps, 503);
    words.push_back(502);
  }
  const std::string events = WalkInSegments(tables_, words, 100).events;
  EXPECT_EQ(std::ranges::count(events, ')'), words.size());
  EXPECT_TRUE(SameEvents(events, Decode(words)));
}

}  // namespace
}  // namespace startrail
