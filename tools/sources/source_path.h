// Finds source files in the folders and jars of --source-path, and nowhere else.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"

namespace startrail {

class SourcePath {
 public:
  static constexpr size_t kMaxFileBytes = size_t{8} << 20;

  // Folders, jars and zip files, which colons may join.
  absl::Status Add(const std::string& entries);
  bool empty() const { return roots_.empty(); }

  // `name` is as in a/b/C.java, and comes from a trace, so it may be anything. A jar may keep it
  // one folder down, as the JDK's src.zip does under each module's name.
  std::optional<std::string> Read(const std::string& name) const;

 private:
  std::vector<std::filesystem::path> roots_;  // without links
};

}  // namespace startrail
