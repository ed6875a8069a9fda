// A reader that starts at a position must give what the first reader gave from there.
#include <gmock/gmock.h>
#include <unistd.h>

#include <random>
#include <set>

#include "absl/strings/str_cat.h"
#include "proto/container/compression.h"
#include "tests/proto/sample_trace.h"

namespace startrail {
namespace {

// Chunks whose segments come again, small ones without segments between them, and checkpoints.
std::string RepetitiveTrace(Compression compression, uint32_t seed = 1) {
  StringSink sink;
  TraceWriter writer(sink, {}, compression);
  WordPacker packer;
  std::mt19937 random(seed);
  for (uint64_t time = 1; time <= 150; ++time) {
    const ThreadId thread{1 + random() % 3};
    const uint32_t kind = random() % 40;
    if (time % 3 == 0) writer.WriteChunk(thread, time, SampleWords(kind, 5), {});
    if (time % 7 == 0) writer.WriteCheckpoint({thread, {}});
    writer.WritePackedChunk(thread, time, packer.Pack(SampleWords(kind, 2000)), {});
  }
  writer.Finish({});
  return sink.bytes();
}

std::string TextOf(const TraceItem* item) {
  if (item == nullptr) return "end";
  const auto* chunk = std::get_if<Chunk>(item);
  if (chunk == nullptr) return absl::StrCat("item of kind ", item->index());
  uint64_t hash = 0;
  for (const uint32_t word : chunk->words) hash = hash * 31 + word;
  return absl::StrCat(chunk->time, ": ", chunk->words.size(), " words, ", hash);
}

// Gives the number of different places in the file from which reading started.
size_t ExpectSameFromManyPositions(TraceReader& reader) {
  std::vector<ReadPosition> positions;
  std::vector<std::string> items;
  do {
    positions.push_back(reader.position());
    items.push_back(TextOf(reader.Next()));
  } while (items.back() != "end");
  EXPECT_GT(items.size(), 100);
  std::set<uint64_t> offsets;
  for (size_t first = 0; first < items.size(); first += 5) {
    const auto again = reader.ReadFrom(positions[first]);
    EXPECT_TRUE(again.ok()) << first << again.status();
    for (size_t i = first; again.ok() && i < std::min(first + 20, items.size()); ++i) {
      EXPECT_EQ(TextOf((*again)->Next()), items[i]) << "from " << first;
    }
    offsets.insert(positions[first].offset);
  }
  return offsets.size();
}

TEST(ReadFrom, GivesTheSameItemsOfWholeCutAndDamagedTraces) {
  const ScratchFolder folder;
  for (const Compression compression : kCompressions) {
    const std::string whole = RepetitiveTrace(compression);
    std::string damaged = whole;
    damaged[whole.size() / 3] ^= 1;
    for (const std::string& bytes : {whole, whole.substr(0, whole.size() * 9 / 10), damaged}) {
      WriteBytes(folder / "trace", bytes);
      EXPECT_GT(ExpectSameFromManyPositions(**TraceReader::Open(folder / "trace")), 3);
    }
  }
}

TEST(ReadFrom, WorksOnATraceThatWasCompressedAfterwards) {
  const ScratchFolder folder;
  StringSink sink;
  Compressor::Create(Compression::kZstd, {})
      ->Compress(RepetitiveTrace(Compression::kNone), Compressor::Then::kEndFrame, sink);
  WriteBytes(folder / "trace", sink.bytes());
  EXPECT_EQ(ExpectSameFromManyPositions(**TraceReader::Open(folder / "trace")), 1);
}

TEST(ReadFrom, NeedsAStreamToBeSavedAndToHaveEnded) {
  const ScratchFolder folder;
  WriteBytes(folder / "trace", RepetitiveTrace(Compression::kZstd));
  for (const bool save : {false, true}) {
    FILE* const pipe = popen(("cat " + folder / "trace").c_str(), "r");  // NOLINT(cert-env33-c)
    ReadOptions options;
    options.save_stream = save;
    const auto reader = TraceReader::OpenDescriptor(dup(fileno(pipe)), "pipe", options);
    EXPECT_FALSE((*reader)->ReadFrom({}).ok());
    EXPECT_FALSE((*reader)->identity());
    if (save) ExpectSameFromManyPositions(**reader);
    while ((*reader)->Next() != nullptr) continue;
    EXPECT_EQ((*reader)->ReadFrom({}).ok(), save);
    pclose(pipe);
  }
}

TEST(ReadFrom, OutlastsTheFilesNameButNotItsContent) {
  const ScratchFolder folder;
  WriteBytes(folder / "trace", RepetitiveTrace(Compression::kZstd));
  const auto reader = TraceReader::Open(folder / "trace");
  std::filesystem::rename(folder / "trace", folder / "moved");
  ExpectSameFromManyPositions(**reader);
  for (const Compression compression : {Compression::kNone, Compression::kZstd}) {
    std::ofstream(folder / "moved") << RepetitiveTrace(compression, 2);
    EXPECT_THAT((*reader)->ReadFrom({}).status().message(), testing::HasSubstr("has changed"));
  }
}

}  // namespace
}  // namespace startrail
