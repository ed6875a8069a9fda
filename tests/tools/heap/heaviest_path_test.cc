#include <gtest/gtest.h>

#include "tests/tools/heap/sample_dump.h"
#include "tests/tools/heap/table_text.h"

namespace startrail {
namespace {

using Objects = std::vector<SampleDump::Object>;

constexpr uint64_t kArray = SampleDump::kPairArray;
constexpr uint64_t kInts = SampleDump::kIntArray;

// Object 10 is the root. The text starts with its id.
std::string PathTo(
    const std::string& name, const Objects& objects,
    const std::function<void(HeapOutline&)>& change = [](HeapOutline&) {}) {
  SampleDump dump(objects, {10}, change);
  const absl::StatusOr<Table> table = PathTable(dump, *HeapGraph::Build(dump), name);
  if (!table.ok()) return std::string(table.status().message());
  const std::string text = Text(*table);
  return text.substr(text.find('|') + 1);
}

TEST(HeaviestPath, PassesOverTheNearestAndTheLargestInstance) {
  EXPECT_EQ(
      PathTo("int[]", {{10, SampleDump::kPair, 24, {11, 12}},
                       {11, kInts, 160},
                       {12, kArray, 32, {0, 20, 21, 22}},
                       {20, kInts, 80},
                       {21, kInts, 80},
                       {22, kInts, 80},
                       {30, kInts, 8000}}),
      "10|Pair|24|4|400|100.0%\n.right|12|Pair[]|32|3|240|60.0%\n[1]|20|int[]|80|3|240|60.0%\n");
}

TEST(HeaviestPath, WeighsBytesAndKeepsFieldsOfOneTypeApart) {
  EXPECT_EQ(
      PathTo("int[]", {{10, SampleDump::kPair, 24, {11, 12}},
                       {11, kArray, 24, {20, 21}},
                       {12, kArray, 24, {22}},
                       {20, kInts, 16},
                       {21, kInts, 16},
                       {22, kInts, 96}}),
      "10|Pair|24|3|128|100.0%\n.right|12|Pair[]|24|1|96|75.0%\n[0]|22|int[]|96|1|96|75.0%\n");
}

TEST(HeaviestPath, GoesThroughTheElementThatHoldsMost) {
  EXPECT_EQ(
      PathTo("int[]", {{10, kArray, 24, {11, 12}},
                       {11, SampleDump::kPair, 24, {20}},
                       {12, SampleDump::kPair, 24, {21}},
                       {20, kInts, 16},
                       {21, kInts, 800}}),
      "10|Pair[]|24|2|816|100.0%\n[1]|12|Pair|24|2|816|100.0%\n.left|21|int[]|800|2|816|100.0%\n");
}

TEST(HeaviestPath, ALongListIsOneStep) {
  Objects objects = {{10, kArray, 24, {11, 1000}}, {11, kInts, 4000}};
  for (uint64_t link = 1000; link < 3000; link += 2) {
    objects.push_back({link, SampleDump::kPair, 24, {link + 2, link + 1}});
    objects.push_back({link + 1, kInts, 16});
  }
  EXPECT_EQ(PathTo("int[]", objects),
            "10|Pair[]|24|1001|20000|100.0%\n[1]|1000|Pair|24|1000|16000|80.0%\n"
            ".right|1001|int[]|16|1000|16000|80.0%\n");
}

TEST(HeaviestPath, ATreeWhoseChildrenAreInArraysIsOneStep) {
  Objects objects = {{10, kArray, 24, {11, 1000}}, {11, kInts, 400}};
  for (uint64_t node = 1000; node < 1300; node += 3) {
    objects.push_back({node, SampleDump::kPair, 24, {node + 1, node + 2}});
    objects.push_back({node + 1, kArray, 24, {node + 3}});
    objects.push_back({node + 2, kInts, 16});
  }
  const auto load_pair = [](HeapOutline& outline) {
    outline.classes[SampleDump::kPair - 1].loader = ObjectId{9};
  };
  EXPECT_TRUE(
      PathTo("int[]", objects, load_pair).ends_with("\n.right|1002|int[]|16|100|1600|80.0%\n"));
}

TEST(HeaviestPath, LeavesOutWhatOnlyWeakReferencesHoldButNotSoftOnes) {
  const Objects objects = {{10, SampleDump::kPair, 24, {11, 20}},
                           {11, SampleDump::kWeak, 16, {21}},
                           {20, kInts, 16},
                           {21, kInts, 784}};
  const auto named = [](const char* name) {
    return [name](HeapOutline& outline) { outline.classes[SampleDump::kWeak - 1].name = name; };
  };
  EXPECT_EQ(PathTo("int[]", objects, named("java.lang.ref.WeakReference")),
            "10|Pair|24|1|16|100.0%\n.right|20|int[]|16|1|16|100.0%\n");
  EXPECT_TRUE(PathTo("int[]", objects, named("java.lang.ref.SoftReference"))
                  .ends_with(".referent (not strong)|21|int[]|784|1|784|98.0%\n"));
  EXPECT_TRUE(PathTo("int[]", {{10, SampleDump::kWeak, 16, {21}}, {21, kInts, 16}},
                     named("java.lang.ref.WeakReference"))
                  .ends_with("|21|int[]|16|1|16|100.0%\n"));
}

TEST(HeaviestPath, SaysWhenNoInstanceIsAlive) {
  EXPECT_EQ(PathTo("int[]", {{10, SampleDump::kPair, 24}, {11, kInts, 16}}),
            "no root leads to an instance of int[]");
}

}  // namespace
}  // namespace startrail
