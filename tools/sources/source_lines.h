// The text of single source lines, for the tables that take --source-path.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "tools/sources/source_path.h"

namespace startrail {

class SourceLines {
 public:
  // Each as SourcePath::Add takes it.
  absl::Status Open(const std::vector<std::string>& entries);
  bool empty() const { return path_.empty(); }
  // From 1, and without the space at its ends. Empty if there is no such file or line.
  std::string Text(const std::string& file, uint32_t line);

 private:
  SourcePath path_;
  std::map<std::string, std::vector<std::string>> files_;
};

}  // namespace startrail
