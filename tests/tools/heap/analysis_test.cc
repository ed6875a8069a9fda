#include <gtest/gtest.h>

#include <random>

#include "tests/tools/heap/sample_dump.h"
#include "tests/tools/heap/table_text.h"
#include "tools/heap/dominators.h"
#include "tools/heap/report.h"

namespace startrail {
namespace {

constexpr uint64_t kPair = SampleDump::kPair;
constexpr uint64_t kWeak = SampleDump::kWeak;

Digraph MakeGraph(Node size, const std::function<std::vector<Node>(Node)>& successors) {
  Digraph graph{{0}, {}};
  for (Node node = 0; node < size; ++node) {
    for (const Node target : successors(node)) graph.targets.push_back(target);
    graph.first_edge.push_back(graph.targets.size());
  }
  return graph;
}

std::vector<bool> ReachableWithout(const Digraph& graph, Node removed) {
  std::vector<bool> reached(graph.size());
  for (std::vector<Node> stack = {kRootNode}; !stack.empty();) {
    const Node node = stack.back();
    stack.pop_back();
    if (node == removed || reached[node]) continue;
    reached[node] = true;
    for (const Node target : graph.Successors(node)) stack.push_back(target);
  }
  return reached;
}

TEST(Dominators, MatchTheDefinitionOnRandomGraphs) {
  for (unsigned seed = 0; seed < 400; ++seed) {
    std::mt19937 random(seed);
    const Node size = 2 + random() % 40;
    const Digraph graph = MakeGraph(size, [&](Node /*node*/) {
      std::vector<Node> targets(1 + random() % (1 + seed % 4));
      for (Node& target : targets) target = random() % size;
      return targets;
    });
    const DominatorTree tree = FindDominators(graph);
    const std::vector<bool> reachable = ReachableWithout(graph, kNoNode);
    for (Node removed = 0; removed < size; ++removed) {
      const std::vector<bool> still = ReachableWithout(graph, removed);
      for (Node node = 0; node < size; ++node) {
        Node above = reachable[node] ? node : tree.parent[node];
        while (above != kNoNode && above != removed) above = tree.parent[above];
        ASSERT_EQ(above == removed, reachable[node] && !still[node]) << "seed " << seed;
      }
    }
  }
}

TEST(Dominators, TakeALongListThatIsHeldAtBothEnds) {
  constexpr Node kLast = 1'000'000;
  const DominatorTree tree = FindDominators(MakeGraph(kLast + 1, [](Node node) {
    return std::vector<Node>{node == kLast ? 0 : node + 1, node == 0 ? kLast : node - 1};
  }));
  EXPECT_EQ(std::count(tree.parent.begin(), tree.parent.end(), kRootNode), kLast);
}

// 10 holds a diamond that ends in the array 13; 20 shares 21 with the root 22; nothing holds 30.
SampleDump Diamond() {
  return SampleDump({{10, kPair, 24, {11, 12}},
                     {11, kPair, 24, {13}},
                     {12, kPair, 24, {0, 13}},
                     {13, SampleDump::kIntArray, 1000},
                     {20, SampleDump::kPairArray, 32, {0, 0, 21}},
                     {21, kPair, 24, {21}},
                     {22, kPair, 24, {21}},
                     {30, kPair, 24, {13}}},
                    {10, 20, 22});
}

TEST(Report, CountsWhatAClassRetainsOnce) {
  SampleDump dump = Diamond();
  const Histogram histogram = HistogramByClass(*HeapGraph::Build(dump));
  EXPECT_EQ(Text(HistogramTable(histogram, "retained")),
            "Pair|6|144|1144\nint[]|1|1000|1000\nPair[]|1|32|32\njava.lang.Class|6|0|0\n");
  EXPECT_EQ(histogram.unreachable, 1);
}

TEST(Report, WalksDownTheDominatorTree) {
  SampleDump dump = Diamond();
  const HeapGraph graph = *HeapGraph::Build(dump);
  EXPECT_EQ(Text(ObjectTable(graph, Retention(graph), kRootNode, 3)),
            "10|Pair|24|1072\n20|Pair[]|32|32\n21|Pair|24|24\n");
  EXPECT_EQ(Text(ObjectTable(graph, Retention(graph), *FindObject(graph, "0xa"), 9)),
            "13|int[]|1000|1000\n11|Pair|24|24\n12|Pair|24|24\n");
}

TEST(Report, NamesEachStepOfAPath) {
  SampleDump dump = Diamond();
  const HeapGraph graph = *HeapGraph::Build(dump);
  const std::string root = "root: local variable in Pair.run (P.java:7), thread \"worker\"|";
  EXPECT_EQ(Text(*PathTable(dump, graph, "13")),
            root + "10|Pair|24\n.left|11|Pair|24\n.left|13|int[]|1000\n");
  EXPECT_EQ(Text(*PathTable(dump, graph, "21")), root + "20|Pair[]|32\n[2]|21|Pair|24\n");
  EXPECT_EQ(PathTable(dump, graph, "30").status().message(), "no root leads to object 30");
  EXPECT_EQ(PathTable(dump, graph, "31").status().message(), "the dump has no object 31");
  EXPECT_EQ(PathTable(dump, graph, "Pear").status().message(),
            "the dump has no class Pear; did you mean 'Pair'?");
}

TEST(Report, FollowsAWeakReferenceOnlyWhereNoStrongOneLeads) {
  // 22 is nearer through the weak 10, and through 12, which only the weak 11 holds.
  SampleDump dump({{10, kWeak, 16, {22}},
                   {11, kWeak, 16, {12}},
                   {12, kPair, 24, {22}},
                   {20, kWeak, 16, {0, 21}},
                   {21, kPair, 24, {0, 22}},
                   {22, kPair, 800}},
                  {10, 11, 20});
  const HeapGraph graph = *HeapGraph::Build(dump);
  EXPECT_EQ(Text(ObjectTable(graph, Retention(graph), kRootNode, 3)),
            "20|Weak|16|840\n11|Weak|16|40\n10|Weak|16|16\n");
  EXPECT_TRUE(
      Text(*PathTable(dump, graph, "22")).ends_with(".strong|21|Pair|24\n.right|22|Pair|800\n"));
  EXPECT_TRUE(Text(*PathTable(dump, graph, "12")).ends_with(".referent (not strong)|12|Pair|24\n"));
}

TEST(Report, ShowsWhatGrewAndWhatWentAway) {
  SampleDump before({{10, kPair, 24, {11}}, {11, kWeak, 16}}, {10});
  SampleDump after({{10, kPair, 24, {12}}, {12, kPair, 24}}, {10});
  EXPECT_EQ(Text(GrowthTable(HistogramByClass(*HeapGraph::Build(before)),
                             HistogramByClass(*HeapGraph::Build(after)), "bytes")),
            "Pair|1|24|8|2|48|48\nWeak|-1|-16|-16|0|0|0\n");
}

TEST(ClassTable, RefusesACycleOfSuperclasses) {
  const std::vector<HeapClass> classes = {{ObjectId{1}, "A", ObjectId{2}},
                                          {ObjectId{2}, "B", ObjectId{1}}};
  EXPECT_TRUE(absl::IsDataLoss(ClassTable::Build(classes).status()));
}

}  // namespace
}  // namespace startrail
