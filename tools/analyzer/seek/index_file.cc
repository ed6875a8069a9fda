#include "tools/analyzer/seek/index_file.h"

#include <sys/stat.h>
#include <zstd.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>

#include "absl/strings/str_format.h"
#include "base/checksum.h"
#include "base/files.h"
#include "base/temporary_file.h"
#include "tools/analyzer/seek/index_builder.h"

namespace startrail {
namespace {

constexpr std::string_view kIndexMagic = "Startrail seek index\n";
constexpr int kIndexVersion = 2;
constexpr size_t kMaxIndexBytes = INT32_MAX;  // Protocol Buffers' limit

// What the file starts with. The compressed index follows.
std::string IndexHeader(const TraceIdentity& trace, std::string_view stored) {
  return std::string(kIndexMagic) + absl::StrFormat("%04d %016x %016x\n", kIndexVersion,
                                                    trace.fingerprint, ChecksumOf(stored));
}

// Empty if the user has no cache folder.
std::filesystem::path CachedIndexPath(const TraceIdentity& trace) {
  const char* const cache = std::getenv("XDG_CACHE_HOME");
  const char* const home = std::getenv("HOME");
  std::filesystem::path folder = cache != nullptr ? cache : "";
  if (!folder.is_absolute() && home != nullptr) folder = std::filesystem::path(home) / ".cache";
  if (!folder.is_absolute()) return {};
  std::error_code ignored;
  const std::string whole_path = std::filesystem::absolute(trace.path, ignored);
  return folder / "startrail" / absl::StrFormat("%016x.index", ChecksumOf(whole_path));
}

// Another user's file is never trusted, as its checksum proves nothing about who wrote it.
bool IsOwnFile(const std::string& path) {
  struct stat status {};
  return lstat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) && status.st_uid == geteuid();
}

bool LoadIndex(const std::string& path, const TraceIdentity& trace, SeekIndex& index) {
  const std::string file = IsOwnFile(path) ? ReadFile(path, kMaxIndexBytes).value_or("") : "";
  const size_t header_size = std::min(file.size(), IndexHeader(trace, "").size());
  const std::string_view stored = std::string_view(file).substr(header_size);
  if (!file.starts_with(IndexHeader(trace, stored))) return false;
  const uint64_t size = ZSTD_getFrameContentSize(stored.data(), stored.size());
  if (size > kMaxIndexBytes) return false;
  std::string raw(size, '\0');
  return ZSTD_decompress(raw.data(), size, stored.data(), stored.size()) == size &&
         index.ParseFromString(raw);
}

// Empty on failure.
std::string IndexFileBytes(const TraceIdentity& trace, const SeekIndex& index) {
  if (index.ByteSizeLong() > kMaxIndexBytes) return "";
  const std::string raw = index.SerializeAsString();
  std::string stored(ZSTD_compressBound(raw.size()), '\0');
  const size_t size = ZSTD_compress(stored.data(), stored.size(), raw.data(), raw.size(), 1);
  if (ZSTD_isError(size) != 0) return "";
  stored.resize(size);
  return IndexHeader(trace, stored) + stored;
}

// Nobody sees half a file.
bool ReplaceFile(const std::filesystem::path& path, std::string_view bytes) {
  const absl::StatusOr<NamedFile> file = CreateNamedFile(path.parent_path() / ".");
  if (!file.ok()) return false;
  if (WriteAll(file->descriptor.get(), bytes) && rename(file->path.c_str(), path.c_str()) == 0) {
    return true;
  }
  unlink(file->path.c_str());
  return false;
}

// Some other file may happen to have the index's name.
bool MayReplace(const std::string& path) {
  struct stat status {};
  return lstat(path.c_str(), &status) != 0 ||
         (IsOwnFile(path) &&
          kIndexMagic.starts_with(ReadFile(path, kIndexMagic.size()).value_or("?")));
}

}  // namespace

absl::StatusOr<SeekIndex> LoadOrBuildIndex(TraceReader& reader) {
  const std::optional<TraceIdentity> trace = reader.identity();
  if (!trace) return BuildIndex(reader);
  const std::string beside = trace->path + ".index";
  const std::filesystem::path cached = CachedIndexPath(*trace);
  if (SeekIndex index; LoadIndex(beside, *trace, index) || LoadIndex(cached, *trace, index)) {
    return index;
  }
  absl::StatusOr<SeekIndex> index = BuildIndex(reader);
  const std::string bytes = index.ok() ? IndexFileBytes(*trace, *index) : "";
  if (bytes.empty() || (MayReplace(beside) && ReplaceFile(beside, bytes)) || cached.empty()) {
    return index;
  }
  // A failure costs only time, at the next use.
  mkdir(cached.parent_path().parent_path().c_str(), S_IRWXU);
  mkdir(cached.parent_path().c_str(), S_IRWXU);
  ReplaceFile(cached, bytes);
  return index;
}

}  // namespace startrail
