#include "proto/container/part_names.h"

#include <unistd.h>

#include <array>
#include <climits>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "base/files.h"

namespace startrail {
namespace {

constexpr int kMaxLinks = 40;  // as in Linux

size_t NameStart(const std::string& path) { return path.rfind('/') + 1; }

// Where the extension's dot is, or the path's size. Digits alone are a number, not an extension.
size_t ExtensionStart(const std::string& path) {
  const size_t dot = path.rfind('.');
  const bool found = dot != std::string::npos && dot > NameStart(path) &&
                     path.find_first_not_of("0123456789", dot + 1) != std::string::npos;
  return found ? dot : path.size();
}

}  // namespace

std::string InsertBeforeExtension(const std::string& path, const std::string& insert) {
  return std::string(path).insert(ExtensionStart(path), insert);
}

std::string PartPath(const std::string& trace_path, uint64_t part) {
  return InsertBeforeExtension(trace_path, absl::StrCat(".", absl::Dec(part, absl::kZeroPad4)));
}

std::optional<PartName> ParsePartPath(const std::string& path) {
  const size_t end = ExtensionStart(path);
  const size_t dot = path.substr(0, end).rfind('.');
  if (dot == std::string::npos) return std::nullopt;
  PartName name{path.substr(0, dot) + path.substr(end)};
  if (!absl::SimpleAtoi(path.substr(dot + 1, end - dot - 1), &name.part) || name.part == 0 ||
      PartPath(name.trace_path, name.part) != path) {
    return std::nullopt;
  }
  return name;
}

std::string FollowLinks(std::string path) {
  std::array<char, PATH_MAX> target{};
  for (int i = 0; i < kMaxLinks; ++i) {
    const ssize_t size = readlink(path.c_str(), target.data(), target.size());
    if (size <= 0) break;
    path.resize(target[0] == '/' ? 0 : NameStart(path));
    path.append(target.data(), size);
  }
  return path;
}

std::map<uint64_t, std::string> ListParts(const std::string& trace_path) {
  const std::string folder = trace_path.substr(0, NameStart(trace_path));
  std::map<uint64_t, std::string> parts;
  for (const std::string& file : ListFolder(folder.empty() ? "." : folder)) {
    const std::string path = folder + file;
    const std::optional<PartName> name = ParsePartPath(path);
    if (name && name->trace_path == trace_path) parts[name->part] = path;
  }
  return parts;
}

}  // namespace startrail
