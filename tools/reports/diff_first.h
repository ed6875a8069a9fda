// startrail diff --first
#pragma once

#include <array>
#include <string>
#include <vector>

#include "tools/analyzer/model/space.h"
#include "tools/reports/profile_arguments.h"

namespace startrail {

struct FirstDiff {
  // Gives the exit code.
  int Run(const TableArguments& output) const;

  std::array<std::string, 2> names;
  bool only = false;
  std::vector<std::string> threads;
  SpaceRule spaces;
  std::vector<std::string> source_path;
};

}  // namespace startrail
