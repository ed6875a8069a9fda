#include <gmock/gmock.h>

#include <random>
#include <thread>

#include "proto/container/segment_codec.h"
#include "proto/trace_writer.h"
#include "tests/proto/trace_contents.h"

namespace startrail {
namespace {

using Words = std::vector<uint32_t>;

// Made of so many different stretches, in random order.
Words Flow(uint32_t seed, size_t count, uint32_t stretches) {
  std::mt19937 random(seed);
  Words words;
  while (words.size() < count) {
    const uint32_t stretch = random() % stretches;
    std::minstd_rand content(stretch + 1);
    for (uint32_t i = 0; i < 40 + stretch % 200; ++i) words.push_back(content());
  }
  words.resize(count);
  return words;
}

std::string Write(const std::vector<Words>& threads, Compression compression) {
  StringSink sink;
  TraceWriter writer(sink, {}, compression);
  WordPacker packer;
  for (size_t i = 0; i < threads.size(); ++i) {
    writer.WritePackedChunk(ThreadId{i + 1}, i, packer.Pack(threads[i]), {});
    writer.Flush();
  }
  writer.Finish({});
  return sink.bytes();
}

TraceContents Read(const std::string& bytes) {
  const ScratchFolder folder;
  WriteBytes(folder / "trace", bytes);
  return ReadContents(folder / "trace");
}

TEST(Segments, WordsOfEveryLengthComeBackInEveryCompression) {
  std::vector<Words> threads;
  for (size_t count = 0; count < 200; ++count) threads.push_back(Flow(count, count, 3));
  threads.emplace_back(1000, 7);
  // More segments than a chunk may have.
  threads.push_back(Flow(1, 1'200'000, 10));
  for (const auto compression : {Compression::kZstd, Compression::kGzip, Compression::kNone}) {
    TraceContents trace = Read(Write(threads, compression));
    EXPECT_TRUE(trace.whole()) << trace.problems;
    for (size_t i = 0; i < threads.size(); ++i) {
      EXPECT_TRUE(trace.threads[i + 1].words == threads[i]) << i;
    }
  }
}

TEST(Segments, RepeatedStretchesAreStoredOnce) {
  WordPacker packer;
  const PackedWords packed = packer.Pack(Flow(1, 500'000, 4));
  EXPECT_LT(packed.rest.size(), kMaxSegmentWords);
  EXPECT_LT(packed.new_segments, packed.segments.size() / 10);
}

TEST(Segments, ThreadsShareTablesThatFillUp) {
  WordPacker packer;
  std::vector<std::jthread> threads;
  for (uint32_t thread = 0; thread < 4; ++thread) {
    threads.emplace_back([&packer, thread] {
      Words unpacked;
      for (uint32_t round = 0; round < 100; ++round) {
        const Words words = Flow(thread * 100 + round, 16'000, round % 4 == 0 ? 4 : 1'000'000);
        packer.Pack(words).Unpack(unpacked);
        ASSERT_TRUE(unpacked == words);
      }
    });
  }
  threads.clear();
  EXPECT_LT(packer.peak_bytes(), 40 << 20);
}

TEST(Segments, CodesStartAfreshWhenTheyRunOut) {
  WordPacker packer;
  SegmentEncoder encoder;
  SegmentDecoder decoder;
  int starts = 0;
  for (uint32_t round = 0; round < 12; ++round) {
    const Words words = Flow(round, 400'000, 1'000'000);
    const PackedWords packed = packer.Pack(words);
    ChunkBytes chunk;
    encoder.Encode(packed, chunk);
    starts += chunk.known_segments == 0 ? 1 : 0;
    const auto decoded = decoder.Decode(chunk);
    ASSERT_TRUE(decoded.ok()) << decoded.status();
    EXPECT_TRUE(std::ranges::equal(*decoded, words));
  }
  EXPECT_EQ(starts, 2);
}

TEST(Segments, DamageCostsOnlyItsFrameAndGivesNoWrongWord) {
  std::vector<Words> threads;
  for (uint32_t i = 0; i < 100; ++i) threads.push_back(Flow(i, 5000, 200));
  const std::string whole = Write(threads, Compression::kZstd);
  for (size_t place = whole.size() / 10; place < whole.size() / 2; place += whole.size() / 23) {
    std::string bytes = whole;
    bytes[place] ^= 1;
    TraceContents trace = Read(bytes);
    EXPECT_FALSE(trace.whole());
    EXPECT_TRUE(trace.threads.contains(threads.size()));
    for (const auto& [id, thread] : trace.threads) EXPECT_TRUE(thread.words == threads[id - 1]);
  }
}

TEST(Segments, NonsenseIsRefused) {
  using namespace std::string_view_literals;  // NOLINT(google-build-using-namespace)
  const auto error = [](uint64_t known, std::string_view segments, std::string_view words) {
    return SegmentDecoder().Decode({{}, 0, {}, {}, known, segments, words}).status().ToString();
  };
  EXPECT_EQ(error(0, "\1\0A\0"sv, "word"), "OK");
  EXPECT_THAT(error(1, "A\0"sv, ""), testing::HasSubstr("that were lost"));
  const std::string too_many(2 * kMaxSegmentsInChunk + 2, 'A');
  for (const std::string_view segments :
       {"\1\0B\0"sv, "\2\0"sv, "\0\0"sv, "\1"sv, "A\0"sv, std::string_view(too_many)}) {
    EXPECT_THAT(error(0, segments, "word"), testing::HasSubstr("malformed"));
  }
  EXPECT_THAT(error(0, "\1\0"sv, "two word"), testing::HasSubstr("malformed"));
}

}  // namespace
}  // namespace startrail
