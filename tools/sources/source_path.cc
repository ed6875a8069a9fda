#include "tools/sources/source_path.h"

#include <zip.h>

#include <algorithm>
#include <memory>
#include <string_view>

#include "absl/strings/str_split.h"
#include "base/files.h"

namespace startrail {
namespace {

namespace fs = std::filesystem;

using Archive = std::unique_ptr<zip_t, decltype(&zip_discard)>;

Archive OpenArchive(const fs::path& path) {
  return {zip_open(path.c_str(), ZIP_RDONLY, nullptr), zip_discard};
}

std::optional<std::string> ReadInFolder(const fs::path& root, const std::string& name) {
  std::error_code error;
  const fs::path path = fs::canonical(root / name, error);
  // Neither .. nor a link may lead out of the folder.
  if (error || std::ranges::mismatch(root, path).in1 != root.end()) return std::nullopt;
  if (!fs::is_regular_file(path, error) || fs::file_size(path, error) > SourcePath::kMaxFileBytes) {
    return std::nullopt;
  }
  absl::StatusOr<std::string> text = ReadFile(path);
  return text.ok() ? std::optional(*std::move(text)) : std::nullopt;
}

std::optional<std::string> ReadInArchive(const fs::path& path, const std::string& name) {
  const Archive archive = OpenArchive(path);
  if (archive == nullptr) return std::nullopt;
  zip_int64_t index = zip_name_locate(archive.get(), name.c_str(), 0);
  for (zip_int64_t i = zip_get_num_entries(archive.get(), 0); index < 0 && i-- > 0;) {
    const char* text = zip_get_name(archive.get(), i, 0);
    const std::string_view entry = text == nullptr ? "" : text;
    if (entry.substr(entry.find('/') + 1) == name) index = i;
  }
  zip_stat_t about;
  if (index < 0 || zip_stat_index(archive.get(), index, 0, &about) != 0 ||
      about.size > SourcePath::kMaxFileBytes) {
    return std::nullopt;
  }
  const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file(
      zip_fopen_index(archive.get(), index, 0), zip_fclose);
  std::string text(about.size, '\0');
  if (file == nullptr || zip_fread(file.get(), text.data(), text.size()) != std::ssize(text)) {
    return std::nullopt;
  }
  return text;
}

}  // namespace

absl::Status SourcePath::Add(const std::string& entries) {
  std::error_code error;
  std::vector<std::string> names = {entries};
  if (!fs::exists(entries, error)) names = absl::StrSplit(entries, ':', absl::SkipEmpty());
  for (const std::string& name : names) {
    const fs::path root = fs::canonical(name, error);
    if (error) return absl::NotFoundError("--source-path " + name + ": " + error.message());
    if (!fs::is_directory(root, error) &&
        (!fs::is_regular_file(root, error) || OpenArchive(root) == nullptr)) {
      return absl::InvalidArgumentError("--source-path " + name + ": neither a folder nor a jar");
    }
    roots_.push_back(root);
  }
  return absl::OkStatus();
}

std::optional<std::string> SourcePath::Read(const std::string& name) const {
  if (name.find('\0') != std::string::npos) return std::nullopt;
  for (const fs::path& root : roots_) {
    std::error_code error;
    std::optional<std::string> text =
        fs::is_directory(root, error) ? ReadInFolder(root, name) : ReadInArchive(root, name);
    if (text) return text;
  }
  return std::nullopt;
}

}  // namespace startrail
