#include "base/temporary_file.h"

#include <sys/resource.h>

#include <csignal>
#include <cstdlib>
#include <filesystem>

#include "base/files.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace startrail {
namespace {

class TemporaryFiles : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_TRUE(folder_.Create(before_).ok());
    setenv("TMPDIR", folder_.path().c_str(), 1);
  }
  void TearDown() override { setenv("TMPDIR", before_.c_str(), 1); }

  static std::string Joined(const Spool& spool) {
    std::string all;
    const absl::Status status = spool.ForEach([&](std::string_view block) {
      all.append(block).append("|");
      return absl::OkStatus();
    });
    return all + std::string(status.message());
  }

  const std::string before_ = TemporaryFolder();
  PrivateFolder folder_;
};

TEST_F(TemporaryFiles, GiveBlocksBackInAnyOrderAndHaveNoName) {
  using enum TemporaryFile::Storage;
  for (const auto storage : {kPlain, kCompressed}) {
    TemporaryFile file(storage);
    const std::string large(100'000, 'x');
    const TemporaryFile::Extent first = *file.Append(large);
    const TemporaryFile::Extent empty = *file.Append("");
    EXPECT_EQ(*file.Read(*file.Append("last")), "last");
    EXPECT_EQ(*file.Read(empty), "");
    EXPECT_EQ(*file.Read(first), large);
    EXPECT_EQ(first.size < 100, storage == kCompressed);
    EXPECT_TRUE(std::filesystem::is_empty(folder_.path()));
  }
}

TEST_F(TemporaryFiles, KeepSpoolsApart) {
  const auto file = std::make_shared<TemporaryFile>();
  Spool one(file);
  Spool other(file);
  one.Append("a");
  other.Append("b");
  EXPECT_EQ(Joined(one), "a|");
  one.Append("c");
  EXPECT_EQ(Joined(one), "a|c|");
  EXPECT_EQ(Joined(other), "b|");
}

TEST_F(TemporaryFiles, NameTheFolderThatFailed) {
  const std::string missing = folder_.path() + "/missing";
  setenv("TMPDIR", missing.c_str(), 1);
  Spool spool;
  spool.Append("a");
  EXPECT_THAT(Joined(spool),
              testing::StartsWith("cannot use a temporary file in " + missing + " (TMPDIR"));
}

TEST_F(TemporaryFiles, MayKeepInMemoryWhatDoesNotFit) {
  TemporaryFile file(TemporaryFile::Storage::kPlain, TemporaryFile::OnFailure::kKeepInMemory);
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit small{10, usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &small);
  const auto written = file.Append("written");
  const auto cut = file.Append("cut short");
  setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, handler);
  const auto empty = file.Append("");
  const auto later = file.Append("later");
  EXPECT_EQ(file.Read(later.value()).value(), "later");
  EXPECT_EQ(file.Read(empty.value()).value(), "");
  EXPECT_EQ(file.Read(cut.value()).value(), "cut short");
  EXPECT_EQ(file.Read(written.value()).value(), "written");
  std::string all;
  EXPECT_TRUE(file.ForEachPiece([&](std::string_view piece) { return all += piece, true; }));
  EXPECT_EQ(all, "writtencut shortlater");
}

TEST_F(TemporaryFiles, ArePrivateAndGoWithTheirFolder) {
  using std::filesystem::perms;
  std::string path;
  {
    PrivateFolder folder;
    ASSERT_TRUE(folder.Create(TemporaryFolder()).ok());
    const NamedFile file = *CreateNamedFile(folder.path(), ".html");
    path = file.path;
    EXPECT_TRUE(path.ends_with(".html"));
    EXPECT_EQ(std::filesystem::status(folder.path()).permissions(), perms::owner_all);
    EXPECT_EQ(std::filesystem::status(path).permissions(), perms::owner_read | perms::owner_write);
    ASSERT_TRUE(WriteAll(file.descriptor.get(), "abc"));
    EXPECT_EQ(*ReadFile(path), "abc");
    EXPECT_EQ(*ReadFile(path, 2), "ab");
  }
  EXPECT_TRUE(absl::IsNotFound(ReadFile(path).status()));
}

}  // namespace
}  // namespace startrail
