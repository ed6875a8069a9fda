#include "tools/heap/output_guard.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <string_view>
#include <system_error>

#include "proto/container/part_names.h"
#include "proto/container/trace_input.h"

namespace startrail {
namespace {

// From SQLite's file format.
constexpr std::string_view kSqliteMagic("SQLite format 3\0", 16);
constexpr size_t kSqliteHeaderBytes = 100;
constexpr size_t kChangeCounterOffset = 24;
constexpr size_t kApplicationIdOffset = 68;

uint32_t BigEndianAt(std::string_view bytes, size_t offset) {
  uint32_t value = 0;
  for (const char byte : bytes.substr(offset, 4)) value = value << 8 | static_cast<uint8_t>(byte);
  return value;
}

absl::Status Refuse(const std::string& path, const std::string& what) {
  return absl::FailedPreconditionError("the output would replace " + what + " " + path +
                                       "; choose another name");
}

}  // namespace

absl::Status CheckReplaceable(const std::string& path, const std::vector<std::string>& inputs) {
  std::error_code error;
  if (path == "-" || std::filesystem::is_other(path, error)) return absl::OkStatus();
  if (!std::filesystem::is_regular_file(path, error)) {
    // A file of that name would hide the parts.
    const bool is_split = std::ranges::any_of(ListParts(FollowLinks(path)), [](const auto& part) {
      return IdentifyFile(part.second).part != 0;
    });
    return is_split ? Refuse(path, "the split trace") : absl::OkStatus();
  }
  // An empty file passes for a trace that was cut, but is more likely mktemp's.
  if (IdentifyFile(path).is_trace && !std::filesystem::is_empty(path, error)) {
    return Refuse(path, "the trace");
  }
  for (const std::string& input : inputs) {
    if (std::filesystem::equivalent(input == "-" ? "/dev/stdin" : input, path, error)) {
      return Refuse(path, "the input");
    }
  }
  std::ifstream file(path, std::ios::binary);
  if (!file) return Refuse(path, "the unreadable file");
  std::string header(kSqliteHeaderBytes, '\0');
  file.read(header.data(), std::ssize(header));
  const bool is_fresh_export = BigEndianAt(header, kApplicationIdOffset) == kSqliteExportId &&
                               BigEndianAt(header, kChangeCounterOffset) == 1;
  if (header.starts_with(kSqliteMagic) && !is_fresh_export) return Refuse(path, "the database");
  return absl::OkStatus();
}

}  // namespace startrail
