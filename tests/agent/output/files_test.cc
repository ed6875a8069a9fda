#include <unistd.h>

#include "proto/container/part_names.h"
#include "tests/agent/output/recorder_fixture.h"

namespace startrail {
namespace {

namespace fs = std::filesystem;

constexpr size_t kFileWords = 600'000;

class FilesTest : public RecorderFixture {
 protected:
  // Returns the number of the last part. Each eighth of the run names another thread.
  uint64_t RecordParts() {
    options_.split_bytes = 64 << 10;
    const std::unique_ptr<Recorder> recorder = Open();
    Probe probe(recorder->OpenLog(ThreadId{1}));
    for (int id = 1; id <= 8; ++id) {
      recorder->Emit(RecordId::kThread, {id, "t", false});
      recorder->Emit(RecordId::kGcStart, {id});
      probe.Count(kFileWords / 8);
    }
    recorder->Finish();
    return ListParts(FollowLinks(path_)).rbegin()->first;
  }
  std::string Part(uint64_t number) const { return PartPath(path_, number); }
  static auto CountNamed(const Strings& records, const std::string& name) {
    return std::ranges::count_if(records, [&](const auto& r) { return Contains(r, name); });
  }
};

TEST_F(FilesTest, AnyPartOrThePlainNameGivesTheWholeTraceOnce) {
  for (const Compression compression :
       {Compression::kZstd, Compression::kGzip, Compression::kNone}) {
    options_.compression = compression;
    const uint64_t last = RecordParts();
    ASSERT_GT(last, 5);
    std::string joined;
    for (uint64_t part = 1; part <= last; ++part) joined += ReadBytes(Part(part));
    WriteBytes(folder_ / "joined", joined);
    for (const std::string& name : {path_, Part(1), Part(last), folder_ / "joined"}) {
      TraceContents trace = ReadContents(name);
      ExpectCount(trace, kFileWords);
      EXPECT_FALSE(trace.summary.partial);
      EXPECT_EQ(trace.threads[0].records.size(), 16);
    }
  }
}

TEST_F(FilesTest, EachPartReadsAloneWithTheEntitiesSoFar) {
  const uint64_t last = RecordParts();
  Words words;
  ptrdiff_t events = 0;
  for (uint64_t part = 1; part <= last; ++part) {
    TraceContents trace = ReadContents(Part(part), /*only_this_part=*/true);
    EXPECT_TRUE(trace.whole() && trace.summary.partial) << trace.problems;
    words.insert(words.end(), trace.threads[1].words.begin(), trace.threads[1].words.end());
    events += CountNamed(trace.threads[0].records, "GCStart");
    EXPECT_EQ(CountNamed(trace.threads[0].records, "Thread"), events);
  }
  EXPECT_EQ(events, 8);
  EXPECT_TRUE(words.size() == kFileWords && CountsUp(words));
}

TEST_F(FilesTest, MissingPartsAreNamed) {
  for (int which = 0; which < 3; ++which) {
    const uint64_t last = RecordParts();
    const uint64_t missing = which == 0 ? 1 : which == 1 ? 3 : last;
    fs::remove(Part(missing));
    TraceContents trace = ReadContents(Part(2));
    EXPECT_FALSE(trace.whole());
    EXPECT_EQ(trace.summary.problems.size(), 1) << trace.problems;
    EXPECT_TRUE(Contains(trace.problems, Part(missing) + ") is missing")) << trace.problems;
    EXPECT_EQ(trace.gaps, missing == 3 ? 1 : 0);
    EXPECT_GE(CountNamed(trace.threads[0].records, "Thread(1,"), 1);
  }
}

TEST_F(FilesTest, DamageAnywhereInAPartSparesTheLaterOnes) {
  RecordParts();
  for (const uint64_t part : {1, 3}) {
    const std::string bytes = ReadBytes(Part(part));
    for (const size_t at : {size_t{0}, size_t{100}, bytes.size() / 2, bytes.size() - 1}) {
      std::string flipped = bytes;
      flipped[at] = static_cast<char>(~flipped[at]);
      for (const std::string& damaged : {flipped, bytes.substr(0, at)}) {
        WriteBytes(Part(part), damaged);
        TraceContents trace = ReadContents(Part(part));
        EXPECT_FALSE(trace.whole());
        EXPECT_TRUE(Contains(trace.problems, Part(part))) << trace.problems;
        EXPECT_EQ(trace.threads[1].words.back(), kFileWords);
      }
    }
    WriteBytes(Part(part), bytes);
  }
}

TEST_F(FilesTest, KeepLeavesTheNewestPartsAndThatIsNoFault) {
  options_.keep_parts = 2;
  const uint64_t last = RecordParts();
  EXPECT_EQ(ListParts(path_).size(), 2);
  TraceContents trace = ReadContents(path_);
  EXPECT_TRUE(trace.whole() && trace.summary.partial) << trace.problems;
  EXPECT_EQ(trace.summary.first_part, last - 1);
  EXPECT_EQ(CountNamed(trace.threads[0].records, "Thread"), 8);
  fs::remove(Part(last - 1));
  EXPECT_TRUE(Contains(ReadContents(path_).problems, Part(last - 1) + ") is missing"));
}

TEST_F(FilesTest, OldTraceIsReplacedWithItsPartsWholeOrCut) {
  RecordParts();
  fs::resize_file(Part(2), 3);
  WriteBytes(Part(9999), "somebody's notes");
  options_.split_bytes = 0;
  RecordCount(kFileWords);
  EXPECT_EQ(ListParts(path_).size(), 1);
  for (const size_t size : {5000, 20, 1, 0}) {
    fs::resize_file(path_, size);
    fs::permissions(path_, fs::perms::others_read, fs::perm_options::add);
    RecordCount(10'000);
    ExpectCount(ReadContents(path_), 10'000);
    EXPECT_EQ(fs::status(path_).permissions(), fs::perms::owner_read | fs::perms::owner_write);
  }
  fs::remove(Part(9999));
  RecordParts();
  EXPECT_FALSE(fs::exists(path_));
}

TEST_F(FilesTest, OtherFilesAreNeverReplaced) {
  WriteBytes(path_, "class Main {}");
  EXPECT_TRUE(Contains(OpenError(), "it is not a Startrail trace"));
  EXPECT_EQ(ReadBytes(path_), "class Main {}");
  fs::rename(path_, Part(2));
  options_.split_bytes = 1000;
  EXPECT_TRUE(Contains(OpenError(), "will not replace " + Part(2)));
}

TEST_F(FilesTest, LinksAreFollowed) {
  fs::create_directory(folder_ / "disk");
  fs::create_symlink("disk/real.trail", path_);
  for (const size_t words : {20, 10}) {
    RecordCount(words);
    ExpectCount(ReadContents(folder_ / "disk/real.trail"), words);
  }
  RecordParts();
  EXPECT_TRUE(fs::is_symlink(path_) && fs::exists(folder_ / "disk/real.0002.trail"));
  ExpectCount(ReadContents(path_), kFileWords);
}

TEST_F(FilesTest, FinishedRecorderLetsGoOfItsFile) {
  const std::unique_ptr<Recorder> first = Open();
  first->Finish();
  EXPECT_TRUE(first->status().ok());
  EXPECT_EQ(Open()->name(), path_);
}

TEST_F(FilesTest, LiveTraceIsNeverReplaced) {
  for (const uint64_t first_split : {0, 1 << 16}) {
    for (const uint64_t second_split : {0, 1 << 16}) {
      options_.split_bytes = first_split;
      std::unique_ptr<Recorder> first = Open();
      Probe(first->OpenLog(ThreadId{1})).Count(kFileWords);
      options_.split_bytes = second_split;
      RecordCount(7);
      first.reset();
      ExpectCount(ReadContents(path_), kFileWords);
      ExpectCount(ReadContents(folder_ / ("run-" + std::to_string(getpid()) + ".trail")), 7);
    }
  }
}

}  // namespace
}  // namespace startrail
