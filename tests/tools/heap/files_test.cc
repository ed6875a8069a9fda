#include <gtest/gtest.h>
#include <unistd.h>
#include <zlib.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "proto/records/catalogue.h"
#include "tests/tools/heap/sample_dump.h"
#include "tools/heap/hprof_reader.h"
#include "tools/heap/hprof_writer.h"
#include "tools/heap/report.h"
#include "tools/heap/trace_dumps.h"

namespace startrail {
namespace {

namespace fs = std::filesystem;

SampleDump Sample() {
  return SampleDump({{10, SampleDump::kPairArray, 32, {0, 11, 0}},
                     {11, SampleDump::kPair, 24, {0, 12}},
                     {12, SampleDump::kWeak, 24, {0, 13}},
                     {13, SampleDump::kIntArray, 40, std::vector<uint64_t>(5)}},
                    {10});
}

class HeapFiles : public testing::Test {
 protected:
  void SetUp() override { fs::create_directory(folder_); }
  void TearDown() override { fs::remove_all(folder_); }

  std::string Contents() const {
    std::ostringstream bytes;
    bytes << std::ifstream(path_).rdbuf();
    return bytes.str();
  }

  std::string Export(Dump& dump) const {
    const std::unique_ptr<OutputFile> file = *OutputFile::Create(path_);
    EXPECT_TRUE(WriteHprof(dump, 0, *file).ok());
    EXPECT_TRUE(file->Commit().ok());
    return Contents();
  }

  absl::StatusOr<std::unique_ptr<Dump>> Read(std::vector<std::string>& problems) const {
    const absl::StatusOr<HprofFile> file = HprofFile::Open(path_, problems);
    if (!file.ok()) return file.status();
    return file->Read(*file->list().Choose(DumpList::kLast, path_));
  }

  // Returns what went wrong, if anything.
  std::string Analyse(const std::string& bytes) const {
    std::ofstream(path_) << bytes;
    std::vector<std::string> problems;
    const absl::StatusOr<std::unique_ptr<Dump>> dump = Read(problems);
    if (!dump.ok()) return std::string(dump.status().message());
    const absl::StatusOr<HeapGraph> graph = HeapGraph::Build(**dump);
    if (!graph.ok()) return std::string(graph.status().message());
    HistogramByClass(*graph);
    PathTable(**dump, *graph, "13").IgnoreError();
    return problems.empty() ? "" : problems.front();
  }

  const fs::path folder_ = testing::TempDir() + "heap-files-" + std::to_string(getpid());
  const std::string path_ = folder_ / "heap.hprof";
};

TEST_F(HeapFiles, GzippedHprofReadsBackWithItsSizesAndFieldNames) {
  SampleDump sample = Sample();
  const std::string bytes = Export(sample);
  gzFile zipped = gzopen(path_.c_str(), "wb");
  gzwrite(zipped, bytes.data(), bytes.size());
  gzclose(zipped);

  ASSERT_TRUE(IsHprofFile(path_));
  std::vector<std::string> problems;
  const std::unique_ptr<Dump> dump = *Read(problems);
  EXPECT_TRUE(problems.empty());
  const Table path = *PathTable(*dump, *HeapGraph::Build(*dump), "13");
  const Table expected = *PathTable(sample, *HeapGraph::Build(sample), "13");
  ASSERT_EQ(path.rows.size(), 4);
  EXPECT_TRUE(std::equal(path.rows.begin() + 1, path.rows.end(), expected.rows.begin() + 1));
}

TEST_F(HeapFiles, NoCutHprofPassesForWhole) {
  SampleDump sample = Sample();
  const std::string bytes = Export(sample);
  EXPECT_EQ(Analyse(bytes), "");
  for (size_t size = 17; size < bytes.size(); ++size) {
    EXPECT_TRUE(Analyse(bytes.substr(0, size)).starts_with(path_ + ": byte ")) << size;
  }
}

TEST_F(HeapFiles, DamagedHprofIsSurvived) {
  SampleDump sample = Sample();
  const std::string bytes = Export(sample);
  size_t noticed = 0;
  for (size_t at = 0; at < bytes.size(); ++at) {
    for (const char flip : {'\x01', '\xff'}) {
      std::string damaged = bytes;
      damaged[at] = static_cast<char>(damaged[at] ^ flip);
      noticed += Analyse(damaged).empty() ? 0 : 1;
    }
  }
  EXPECT_GT(noticed,
            bytes.size() / 4);  // HPROF has no checksums, so most damage is just other data
}

TEST_F(HeapFiles, AnObjectWithoutAClassFailsTheExport) {
  SampleDump sample({{10, 99, 16}}, {10});
  EXPECT_TRUE(absl::IsDataLoss(WriteHprof(sample, 0, **OutputFile::Create(path_)).status()));
  EXPECT_FALSE(fs::exists(path_));
}

TEST(HeapCodec, RefusesEveryCutOutline) {
  const std::string bytes = EncodeOutline(Sample().outline());
  for (size_t size = 0; size < bytes.size(); ++size) {
    EXPECT_FALSE(DecodeOutline(bytes.substr(0, size)).ok()) << size;
  }
}

TEST(TraceDumps, TakesTheLastDumpThatLacksNoPiece) {
  const Schema schema{{Catalogue().begin(), Catalogue().end()}};
  TraceDumps dumps(schema, {DumpList::kLast, 2});
  TraceDumps all(schema);
  const auto add = [&](const char* name, std::initializer_list<Value> values) {
    for (TraceDumps* each : {&dumps, &all}) each->Add({schema.Find(name), values});
  };
  const SampleDump sample = Sample();
  const std::string outline = EncodeOutline(sample.outline());
  for (const int dump : {1, 2}) {
    add("HeapDumpStart", {0, dump, "gc", true});
    add("ObjectDump", {dump, 0, HeapSection::kClassNames, 0, outline});
    if (dump == 1) add("ObjectDump", {dump, 1, HeapSection::kObjects, 0, sample.pieces[0]});
    add("ObjectDump", {dump, 2, HeapSection::kOutline, 0, outline});
    add("HeapDumpEnd", {0, dump, 3, 4, 120});
  }
  const DumpInfo last = *dumps.Choose(DumpList::kLast);
  EXPECT_EQ(last.number, 1);
  EXPECT_NE(HeapGraph::Build(**dumps.Read(last))->Find(ObjectId{13}), kNoNode);
  EXPECT_FALSE(dumps.Choose(2)->complete);
  EXPECT_EQ(dumps.Choose(3).status().message(), "the trace has no heap dump 3; it has 1 to 2");

  for (const int read : {2, 1, 1}) {
    EXPECT_EQ(HeapGraph::Build(**all.Read(*all.Choose(read)))->Find(ObjectId{13}) != kNoNode,
              read == 1);
  }
}

}  // namespace
}  // namespace startrail
