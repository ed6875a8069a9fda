#include "tools/cli/private_folder.h"

#include <cstdlib>
#include <filesystem>
#include <string_view>
#include <system_error>

#include "proto/file_descriptor.h"

namespace startrail {
namespace {

// A socket's whole path has to fit in about 100 bytes.
constexpr size_t kMaxParentLength = 70;

std::string ParentFolder() {
  const char* chosen = std::getenv("TMPDIR");
  const std::string_view folder = chosen == nullptr ? "" : chosen;
  return std::string(folder.starts_with('/') && folder.size() <= kMaxParentLength ? folder
                                                                                  : "/tmp");
}

}  // namespace

PrivateFolder::~PrivateFolder() {
  std::error_code error;
  if (!path_.empty()) std::filesystem::remove_all(path_, error);
}

absl::Status PrivateFolder::Create() {
  std::string path = ParentFolder() + "/startrail-XXXXXX";
  if (mkdtemp(path.data()) == nullptr) {
    return SystemError("cannot make a folder in " + ParentFolder());
  }
  path_ = path;
  return absl::OkStatus();
}

}  // namespace startrail
