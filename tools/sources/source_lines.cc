#include "tools/sources/source_lines.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "base/utf8.h"

namespace startrail {

absl::Status SourceLines::Open(const std::vector<std::string>& entries) {
  absl::Status status;
  for (const std::string& entry : entries) status.Update(path_.Add(entry));
  return status;
}

std::string SourceLines::Text(const std::string& file, uint32_t line) {
  // Generated code can be one line of megabytes.
  constexpr size_t kMostBytes = 200;
  if (line == 0) return "";
  const auto [lines, added] = files_.try_emplace(file);
  if (added) {
    const std::string text = absl::StrReplaceAll(
        path_.Read(file).value_or(""), {{"\r\n", "\n"}, {"\r", "\n"}, {"\xef\xbb\xbf", ""}});
    lines->second = absl::StrSplit(text, '\n');
  }
  if (line > lines->second.size()) return "";
  return std::string(
      CutToBytes(std::string(absl::StripAsciiWhitespace(lines->second[line - 1])), kMostBytes));
}

}  // namespace startrail
