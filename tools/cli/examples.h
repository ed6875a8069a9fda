// The command lines that --help and the manual page show.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace startrail {

struct Example {
  const char* words;  // after "startrail"
  const char* purpose;
};

// A group has those of its commands, and "" a few to start with.
std::vector<Example> ExamplesOf(std::string_view command);
// As the last part of a help text.
std::string ExamplesText(std::string_view command);

}  // namespace startrail
