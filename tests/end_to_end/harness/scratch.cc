#include "tests/end_to_end/harness/scratch.h"

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <sstream>
#include <stdexcept>

#include "gtest/gtest.h"

namespace startrail {
namespace {

class ScratchOwner : public testing::EmptyTestEventListener {
 public:
  const std::string& Folder() {
    if (folder_.empty()) {
      folder_ = testing::TempDir() + "startrail-XXXXXX";
      if (mkdtemp(folder_.data()) == nullptr) throw std::runtime_error("cannot make " + folder_);
    }
    return folder_;
  }

  void OnTestEnd(const testing::TestInfo& test) override {
    if (folder_.empty()) return;
    if (test.result()->Failed()) {
      std::cout << "The test's files are in " << folder_ << '\n';
    } else {
      std::filesystem::remove_all(folder_);
    }
    folder_.clear();
  }

 private:
  std::string folder_;
};

}  // namespace

const std::string& ScratchFolder() {
  static ScratchOwner* const owner = [] {
    auto* listener = new ScratchOwner;
    testing::UnitTest::GetInstance()->listeners().Append(listener);
    return listener;
  }();
  return owner->Folder();
}

std::string NewScratchPath(std::string_view suffix) {
  static int paths = 0;
  return ScratchFolder() + "/" + std::to_string(++paths) + std::string(suffix);
}

std::string WriteScratchFile(std::string_view name, std::string_view bytes) {
  std::string path = ScratchFolder() + "/" + std::string(name);
  EXPECT_TRUE(std::ofstream(path, std::ios::binary) << bytes) << "cannot write " << path;
  return path;
}

std::string ReadFile(const std::string& path) {
  const std::ifstream file(path, std::ios::binary);
  EXPECT_TRUE(file.is_open()) << "cannot read " << path;
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return bytes.str();
}

}  // namespace startrail
