#include "agent/instrument/class_rewriter.h"

#include <random>
#include <set>
#include <string>
#include <utility>

#include "gtest/gtest.h"
#include "tests/classfile/one_method_class.h"

namespace startrail {
namespace {

struct Rewritten {
  MethodOutcome method;
  std::string bytes;
};

Rewritten Rewrite(const std::string& bytes, const Spec& spec) {
  absl::StatusOr<ClassFile> file = ParseClassFile(bytes);
  if (!file.ok()) return {};
  const auto reserve = [](MethodId /*method*/, uint32_t /*count*/) { return Token{1}; };
  const auto no_callee = [](const auto&...) -> const OpaqueCallee* { return nullptr; };
  RewrittenClass result = RewriteClass(
      *file, {spec, ProbeSelection::Of(spec), MethodId{1}, false, true, reserve, no_callee});
  if (result.methods.empty()) return {};
  return {std::move(result.methods.front()), WriteClassFile(*file)};
}

// The length of each path that ends with a return.
std::multiset<uint32_t> ReturningPaths(const std::string& bytecode) {
  const Rewritten rewritten = Rewrite(OneMethodClass(bytecode), *LoadSpec("bytecode"));
  FlowTables tables;
  EXPECT_TRUE(tables.Add(MethodId{1}, 1, EncodeFlowNodes(rewritten.method.rewritten.nodes)).ok());
  std::multiset<uint32_t> lengths;
  for (Token token = 1; token < tables.size(); ++token) {
    const Path& path = tables[token];
    if ((path.flags & FlowNode::kLeaves) != 0 && path.length > 0) lengths.insert(path.instructions);
  }
  return lengths;
}

TEST(PathPlan, PassesAJoinAfterWhichNothingCanThrow) {
  // if (x != 0) x++; return x;
  EXPECT_EQ(ReturningPaths(Bytecode({0x1a, 0x99, 0, 6, 0x84, 0, 1, 0x1a, 0xac})),
            (std::multiset<uint32_t>{4, 5}));
}

TEST(PathPlan, StartsAfreshAtAJoinAfterWhichSomethingCan) {
  // if (x != 0) x++; return x / x;
  EXPECT_EQ(ReturningPaths(Bytecode({0x1a, 0x99, 0, 6, 0x84, 0, 1, 0x1a, 0x1a, 0x6c, 0xac})),
            (std::multiset<uint32_t>{4}));
}

TEST(ClassRewriter, AMethodWithNoRoomIsUnchangedAndReported) {
  const std::string bytes = OneMethodClass(std::string(65533, '\0') + Bytecode({0x1a, 0xac}));
  const Rewritten rewritten = Rewrite(bytes, *LoadSpec("metrics"));
  EXPECT_EQ(rewritten.method.reason, "too-large");
  EXPECT_TRUE(rewritten.bytes == bytes);
}

TEST(ClassRewriter, DamagedCodeIsRewrittenWellOrLeftAlone) {
  const std::string loop = Bytecode({0x1a, 0x99, 0, 13, 0x1a, 0x1a, 0x6c, 0x3b, 0x84, 0, 1, 0xa7,
                                     0xff, 0xf5, 0x1a, 0xbc, 10, 0xbe, 0xac});
  const Spec spec = *LoadSpec("all");
  std::mt19937 random(1);
  int refused = 0;
  for (int round = 0; round < 20'000; ++round) {
    std::string code = loop;
    for (int hits = round % 3; hits >= 0; --hits) {
      code[random() % code.size()] = static_cast<char>(random());
    }
    const std::string bytes = OneMethodClass(code);
    const Rewritten rewritten = Rewrite(bytes, spec);
    if (rewritten.method.reason == "malformed") {
      ++refused;
      ASSERT_TRUE(rewritten.bytes == bytes) << round;
      continue;
    }
    const absl::StatusOr<ClassFile> file = ParseClassFile(rewritten.bytes);
    ASSERT_TRUE(file.ok()) << round;
    ASSERT_EQ(AnalyzeMethod(*file, file->methods.front()).status(), absl::OkStatus()) << round;
  }
  EXPECT_GT(refused, 1000);
  EXPECT_LT(refused, 19'900);
}

}  // namespace
}  // namespace startrail
