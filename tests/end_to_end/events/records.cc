#include "tests/end_to_end/events/records.h"

#include <regex>
#include <sstream>

#include "absl/strings/escaping.h"

namespace startrail {
namespace {

// Takes the value that starts at `at`, and moves past it.
std::string TakeValue(const std::string& line, size_t& at) {
  std::string escaped;
  for (bool quoted = false; at < line.size() && (quoted || line[at] != ' '); ++at) {
    if (line[at] == '"') {
      quoted = !quoted;
      continue;
    }
    if (line[at] == '\\') escaped += line[at++];
    escaped += line[at];
  }
  std::string value;
  EXPECT_TRUE(absl::CUnescape(escaped, &value)) << line;
  return value;
}

}  // namespace

std::vector<Fields> Records(const std::string& trace, const std::string& event) {
  std::istringstream lines(RunProcess(StartrailCommand({"print", trace, "--event", event})).out);
  std::vector<Fields> records;
  for (std::string line; std::getline(lines, line);) {
    Fields& fields = records.emplace_back();
    for (size_t at = line.find(' '); at < line.size();) {
      const size_t equals = line.find('=', at);
      if (equals == std::string::npos) break;
      const std::string name = line.substr(at + 1, equals - at - 1);
      at = equals + 1;
      fields[name] = TakeValue(line, at);
    }
  }
  return records;
}

std::vector<std::vector<std::string>> Matches(const std::string& text, const std::string& pattern) {
  const std::regex expression(pattern);
  std::vector<std::vector<std::string>> matches;
  for (std::sregex_iterator match(text.begin(), text.end(), expression), end; match != end;
       ++match) {
    matches.emplace_back(match->begin(), match->end());
  }
  return matches;
}

}  // namespace startrail
