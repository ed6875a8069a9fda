// HPROF as others than today's HotSpot write it, with ids of 4 bytes.
#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "tests/tools/heap/table_text.h"
#include "tools/heap/heap_input.h"

namespace startrail {
namespace {

std::string U4(std::initializer_list<uint64_t> numbers) {
  std::string bytes;
  for (const uint64_t number : numbers) {
    for (int shift = 24; shift >= 0; shift -= 8) bytes += static_cast<char>(number >> shift);
  }
  return bytes;
}
std::string U2(uint64_t number) { return U4({number}).substr(2); }
std::string Item(int tag, const std::string& body) { return static_cast<char>(tag) + body; }
std::string Top(int tag, const std::string& body) { return Item(tag, U4({0, body.size()}) + body); }

// A name has the id of its class.
std::string Header(char version, const std::map<uint32_t, std::string>& names) {
  std::string bytes = std::string("JAVA PROFILE 1.0.") + version + '\0' + U4({4, 0, 0});
  for (const auto& [id, name] : names)
    bytes += Top(1, U4({id}) + name) + Top(2, U4({id, id, 0, id}));
  return bytes;
}

// Each static is an int, and each field a reference. Both are given by the ids of their names.
std::string Class(uint32_t id, uint32_t size, const std::vector<uint32_t>& fields = {},
                  const std::map<uint32_t, uint32_t>& statics = {}) {
  std::string bytes = U4({id, 0, 0, 0, 0, 0, 0, 0, size}) + U2(0) + U2(statics.size());
  for (const auto& [name, value] : statics) bytes += U4({name}) + Item(10, U4({value}));
  bytes += U2(fields.size());
  for (const uint32_t name : fields) bytes += U4({name}) + '\2';
  return Item(0x20, bytes);
}

std::string Instance(uint32_t id, uint32_t type, const std::string& fields = "") {
  return Item(0x21, U4({id, 0, type, fields.size()}) + fields);
}

class HprofDialects : public testing::Test {
 protected:
  void TearDown() override { std::filesystem::remove(path_); }

  HeapInput Open(const std::string& bytes) {
    std::ofstream(path_) << bytes;
    return *HeapInput::Open(path_, {{DumpList::kLast}}, problems_);
  }

  static std::string Classes(HeapInput input, uint64_t wanted = DumpList::kLast) {
    const std::unique_ptr<Dump> dump = *input.Take(*input.Choose(wanted));
    return Text(HistogramTable(HistogramByClass(*HeapGraph::Build(*dump)), "bytes"));
  }

  const std::string path_ = testing::TempDir() + "dialect-" + std::to_string(getpid());
  std::vector<std::string> problems_;
};

// The names and Unsafe's constants are as JDK 8's agent writes them on a 64-bit JVM.
TEST_F(HprofDialects, TheOldAgentHasDotsAndShortIds) {
  const std::string header = Header('2', {{1, "java.lang.Class"},
                                          {2, "java.lang.String[]"},
                                          {3, "a.B$$Lambda$1.471910020"},
                                          {4, "sun.misc.Unsafe"},
                                          {5, "[La.B;"},
                                          {8, "ARRAY_OBJECT_INDEX_SCALE"},
                                          {9, "ARRAY_BYTE_BASE_OFFSET"}});
  const std::string heap = Class(1, 0) + Class(2, 0) + Class(3, 0, {1, 1}) +
                           Class(4, 0, {}, {{8, 4}, {9, 16}}) + Class(5, 0) +
                           Instance(20, 3, U4({0, 0})) + Item(0x22, U4({21, 0, 3, 2, 0, 0, 0})) +
                           Item(0x22, U4({22, 0, 0, 5}));
  EXPECT_EQ(Classes(Open(header + Top(0x0c, heap))),
            "java.lang.Class|5|88|88\njava.lang.String[]|1|32|32\n"
            "a.B$$Lambda$1/471910020|1|24|24\na.B[]|1|16|16\n");
  EXPECT_EQ(problems_, std::vector<std::string>());
}

TEST_F(HprofDialects, AndroidHasItsOwnRecordsAndTrueSizes) {
  std::string heap = Item(0xfe, U4({'A', 3})) + Class(1, 36, {3}) + Class(2, 0) + Item(5, U4({1})) +
                     Item(5, U4({2}));
  for (const uint32_t tag : {0x89, 0x8a, 0x8b, 0x8c, 0x8d, 0x90}) {
    heap += Item(tag, U4({tag})) + Instance(tag, 1, U4({tag == 0x89 ? 50U : 0U}));
  }
  heap +=
      Item(0x8e, U4({40, 0, 0})) + Instance(40, 1, U4({0})) + Item(0xc3, U4({50, 0, 5}) + '\12');
  HeapInput input = Open(Header('3', {{1, "a.Leak"}, {2, "int[]"}, {3, "app"}}) + Top(0x1c, heap) +
                         Top(0x2c, ""));
  const std::unique_ptr<Dump> dump = *input.Take(*input.Choose(1));
  const Histogram histogram = HistogramByClass(*HeapGraph::Build(*dump));
  EXPECT_TRUE(
      Text(HistogramTable(histogram, "bytes")).starts_with("a.Leak|7|280|312\nint[]|1|32|32\n"));
  EXPECT_EQ(histogram.unreachable, 1);
  EXPECT_EQ(problems_, std::vector<std::string>());
}

TEST_F(HprofDialects, AFileMayHoldSeveralDumps) {
  const std::string one = Class(1, 0) + Instance(16, 1);
  const std::string bytes = Header('2', {{1, "A"}}) + Top(0x0c, one) + Top(0x1c, one) +
                            Top(0x1c, Instance(24, 1)) + Top(0x2c, "") +
                            Top(0x0c, one + Instance(24, 1) + Instance(32, 1));
  EXPECT_EQ(Text(DumpTable(*Open(bytes).List())), "1||0|yes|2|8\n2||0|yes|3|16\n3||0|yes|4|24\n");
  EXPECT_TRUE(Classes(Open(bytes), DumpList::kFirst).starts_with("A|1|"));
  EXPECT_TRUE(Classes(Open(bytes), DumpList::kMiddle).starts_with("A|2|"));
  EXPECT_TRUE(Classes(Open(bytes)).starts_with("A|3|"));
  EXPECT_EQ(Open(bytes).Choose(4).status().message(), path_ + " has no heap dump 4; it has 1 to 3");
  EXPECT_EQ(problems_, std::vector<std::string>());

  EXPECT_TRUE(Classes(Open(bytes.substr(0, bytes.size() - 1))).starts_with("A|2|"));
  EXPECT_EQ(problems_.at(1), "heap dump 3 is incomplete, so this is dump 2");
}

}  // namespace
}  // namespace startrail
