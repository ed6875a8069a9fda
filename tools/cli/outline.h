// What a command's arguments look like, for the manual page and shell completion.
#pragma once

#include <string>
#include <vector>

#include "tools/command/command.h"

namespace startrail {

struct ArgumentOutline {
  std::vector<std::string> names;  // such as "-o" and "--output", or "TRACE"
  std::string value;               // what stands for an option's value; empty if it takes none
  std::string help;
  std::vector<std::string> choices = {};

  bool is_option() const { return names.front().starts_with('-'); }
};

// Empty for a group.
std::vector<ArgumentOutline> OutlineOf(const CommandEntry& entry);

}  // namespace startrail
