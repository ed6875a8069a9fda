// A temporary folder that only this user can enter, and that is removed with all in it.
#pragma once

#include <string>

#include "absl/status/status.h"

namespace startrail {

class PrivateFolder {
 public:
  PrivateFolder() = default;
  ~PrivateFolder();
  PrivateFolder(const PrivateFolder&) = delete;
  PrivateFolder& operator=(const PrivateFolder&) = delete;

  absl::Status Create();
  // Short enough for a socket in it.
  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

}  // namespace startrail
