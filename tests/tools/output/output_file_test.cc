#include "tools/output/output_file.h"

#include <filesystem>
#include <fstream>

#include "base/files.h"
#include "base/temporary_file.h"
#include "gtest/gtest.h"

namespace startrail {
namespace {

namespace fs = std::filesystem;

class OutputFiles : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_TRUE(owner_.Create(TemporaryFolder()).ok());
    folder_ = owner_.path();
    path_ = folder_ / "out";
  }

  PrivateFolder owner_;
  fs::path folder_;
  std::string path_;
};

TEST_F(OutputFiles, AnUnfinishedFileLeavesTheOldOneAndNothingElse) {
  std::ofstream(path_) << "old";
  (*OutputFile::Create(path_))->Write("new");
  EXPECT_EQ(*ReadFile(path_), "old");
  EXPECT_EQ(std::distance(fs::directory_iterator(folder_), {}), 1);
}

TEST_F(OutputFiles, OutputFollowsALinkAndIsPrivate) {
  fs::create_symlink("out", folder_ / "link");
  const std::unique_ptr<OutputFile> file = *OutputFile::Create(folder_ / "link");
  file->Write("new");
  EXPECT_TRUE(file->Commit().ok());
  EXPECT_EQ(*ReadFile(path_), "new");
  EXPECT_EQ(fs::status(path_).permissions(), fs::perms::owner_read | fs::perms::owner_write);
}

TEST_F(OutputFiles, NeverReplaceAnInputOrADatabase) {
  std::ofstream(path_) << "old";
  EXPECT_TRUE(CheckReplaceable(path_).ok());
  EXPECT_EQ(CheckReplaceable(path_, {folder_ / "." / "out"}).message(),
            "the output would replace the input " + path_ + "; choose another name");

  const std::unique_ptr<OutputFile> file = *OutputFile::Create(path_);
  const std::string database("SQLite format 3\0", 16);
  std::ofstream(path_) << database;
  EXPECT_FALSE(file->Commit().ok());
  EXPECT_EQ(*ReadFile(path_), database);
}

}  // namespace
}  // namespace startrail
