#include <gtest/gtest.h>

#include "tests/proto/sample_trace.h"

namespace startrail {
namespace {

class DamageTest : public testing::TestWithParam<Compression> {
 protected:
  // Also checks what must hold for any damage: it is noticed, placed, and nothing false is read.
  TraceContents ReadDamaged(const std::string& bytes, size_t words_per_thread) {
    WriteBytes(path_, bytes);
    TraceContents trace = ReadContents(path_);
    EXPECT_FALSE(trace.whole());
    EXPECT_TRUE(trace.status.ok() || absl::IsDataLoss(trace.status)) << trace.status;
    EXPECT_TRUE(Contains(trace.problems, "at byte offset ")) << trace.problems;
    trace.threads.erase(0);
    for (const auto& [id, thread] : trace.threads) {
      std::vector<uint32_t>& expected = expected_[id];
      if (expected.empty()) expected = SampleWords(id, words_per_thread);
      EXPECT_TRUE(thread.words == expected) << "thread " << id;
    }
    return trace;
  }

  ScratchFolder folder_;
  std::string path_ = folder_ / "run.trail";
  std::map<uint64_t, std::vector<uint32_t>> expected_;
};

TEST_P(DamageTest, EveryFlippedBitIsNoticed) {
  std::string bytes = SampleTrace(GetParam(), 2, 12);
  for (size_t bit = 0; bit < bytes.size() * 8 && !HasFailure(); ++bit) {
    SCOPED_TRACE(testing::Message() << "byte " << bit / 8 << ", bit " << bit % 8);
    const auto flip = [&] { bytes[bit / 8] = static_cast<char>(bytes[bit / 8] ^ 1 << bit % 8); };
    flip();
    ReadDamaged(bytes, 12);
    flip();
  }
}

TEST_P(DamageTest, EveryCutIsACut) {
  const std::string bytes = SampleTrace(GetParam(), 3, 12);
  size_t threads = 0;
  for (size_t size = 0; size < bytes.size() && !HasFailure(); ++size) {
    const TraceContents trace = ReadDamaged(bytes.substr(0, size), 12);
    EXPECT_TRUE(Contains(trace.problems, "cut short at byte offset " + std::to_string(size) + ":"))
        << trace.problems;
    EXPECT_NE(trace.summary.integrity, Integrity::kDamaged);
    EXPECT_GE(trace.threads.size(), threads);
    threads = trace.threads.size();
  }
  EXPECT_EQ(threads, 3);
}

TEST_P(DamageTest, ReadingGoesOnAfterAnyDamageInTheMiddle) {
  constexpr size_t kThreads = 60;
  constexpr size_t kWords = 3000;
  const std::string bytes = SampleTrace(GetParam(), kThreads, kWords);
  std::mt19937 random(2);
  for (int round = 0; round < 120 && !HasFailure(); ++round) {
    const size_t at = bytes.size() / 10 + random() % (bytes.size() / 2);
    const size_t length = 1 + random() % 2000;
    SCOPED_TRACE(testing::Message() << "round " << round << " at " << at);
    std::string damaged = bytes;
    if (round % 4 == 0) damaged[at] = static_cast<char>(~damaged[at]);
    if (round % 4 == 1) damaged.erase(at, length);
    if (round % 4 == 2) damaged.insert(at, length, 'x');
    if (round % 4 == 3) damaged.replace(at, length, length, '\0');
    // Zeros can fall on zeros, such as those that end a seal.
    const size_t changed = std::ranges::mismatch(bytes, damaged).in1 - bytes.begin();
    if (damaged == bytes) continue;
    const TraceContents trace = ReadDamaged(damaged, kWords);
    EXPECT_EQ(trace.summary.integrity, Integrity::kDamaged);
    EXPECT_TRUE(trace.summary.footer) << trace.problems;
    EXPECT_GE(trace.threads.size(), kThreads * 2 / 3);
    EXPECT_EQ(trace.gaps > 0, trace.threads.size() < kThreads);
    const size_t named = std::stoul(trace.problems.substr(trace.problems.find("offset ") + 7));
    EXPECT_LE(named, changed);
    EXPECT_GE(named + bytes.size() / 6, at);
  }
}

TEST_P(DamageTest, AnythingAfterTheFooterIsNoticed) {
  const std::string bytes = SampleTrace(GetParam(), 2, 12);
  for (const std::string& extra : {std::string("\n"), std::string(4096, '\0'), bytes}) {
    EXPECT_EQ(ReadDamaged(bytes + extra, 12).threads.size(), 2);
  }
  const TraceContents two = ReadDamaged(bytes + SampleTrace(GetParam(), 5, 12), 12);
  EXPECT_TRUE(Contains(two.problems, "another trace starts here")) << two.problems;
  EXPECT_EQ(two.threads.size(), 2);
}

INSTANTIATE_TEST_SUITE_P(, DamageTest, testing::ValuesIn(kCompressions),
                         [](const auto& info) { return std::string(CompressionName(info.param)); });

}  // namespace
}  // namespace startrail
