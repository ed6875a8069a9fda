#include "proto/graph/graph_codec.h"

#include <memory>
#include <random>

#include "gtest/gtest.h"

namespace startrail {
namespace {

TEST(GraphCodec, GivesBackAnyWords) {
  std::mt19937 random(1);
  const auto packer = std::make_unique<GraphPacker>();
  const auto unpacker = std::make_unique<GraphUnpacker>();
  std::vector<GraphWord> words;
  std::vector<GraphWord> unpacked;
  for (int block = 0; block < 200; ++block) {
    words.resize(random() % 500);
    const auto below_bits = [&](int bits) {
      return static_cast<uint32_t>(random() >> (31 - bits) >> 1);
    };
    for (GraphWord& word : words) word = {below_bits(block % 32), below_bits(block % 7 * 5)};
    ASSERT_TRUE(unpacker->Unpack(packer->Pack(words), unpacked));
    ASSERT_EQ(unpacked, words);
  }
}

TEST(GraphCodec, TakesHalfAByteForAWordOfALoopOverNewObjects) {
  std::vector<GraphWord> words;
  for (uint32_t id = 1000; id < 2000; ++id)
    words.insert(words.end(), {{id, 101}, {7, 202}, {id, 303}, {id - 1, 404}});
  EXPECT_LT(std::make_unique<GraphPacker>()->Pack(words).size(), words.size() / 2 + 50);
}

TEST(GraphCodec, RefusesABlockOfAnotherLength) {
  const std::vector<GraphWord> words = {{100'000, 5}, {3, 6}, {77, 7}};
  const std::string block = std::make_unique<GraphPacker>()->Pack(words);
  std::vector<GraphWord> unpacked;
  for (size_t size = 0; size < block.size(); ++size)
    EXPECT_FALSE(std::make_unique<GraphUnpacker>()->Unpack(block.substr(0, size), unpacked))
        << size;
  EXPECT_FALSE(std::make_unique<GraphUnpacker>()->Unpack(block + "x", unpacked));
}

}  // namespace
}  // namespace startrail
