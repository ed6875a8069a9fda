#include "tools/analyzer/seek/index_file.h"

#include <fcntl.h>
#include <malloc.h>
#include <sys/stat.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>

#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "base/checksum.h"
#include "base/files.h"
#include "base/temporary_file.h"
#include "tools/analyzer/model/class_archive.h"

namespace startrail {
namespace {

constexpr std::string_view kIndexMagic = "Startrail seek index\n";
constexpr int kIndexVersion = 4;
constexpr size_t kMaxIndexBytes = INT32_MAX;  // Protocol Buffers' limit
constexpr size_t kHexDigits = 16;

// What the file starts with. The archive's file follows, and has the index as its last block.
std::string IndexHeader(const TraceIdentity& trace, const TemporaryFile& blocks,
                        uint64_t last_block) {
  Checksum checksum;
  checksum.Add(std::to_string(last_block));
  blocks.ForEachPiece([&](std::string_view piece) { return checksum.Add(piece), true; });
  return std::string(kIndexMagic) + absl::StrFormat("%04d %016x %016x %016x\n", kIndexVersion,
                                                    trace.fingerprint, checksum.Take(), last_block);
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

bool LoadIndex(const std::string& path, const TraceIdentity& trace, IndexWithArchive& loaded) {
  FileDescriptor file(IsOwnFile(path) ? open(path.c_str(), O_RDONLY | O_CLOEXEC) : -1);
  std::string header = IndexHeader(trace, TemporaryFile(), 0);
  struct stat status {};
  uint64_t last_block = 0;
  if (!file.valid() || fstat(file.get(), &status) != 0 ||
      read(file.get(), header.data(), header.size()) != std::ssize(header) ||
      !absl::SimpleHexAtoi(header.substr(header.size() - kHexDigits - 1), &last_block)) {
    return false;
  }
  const uint64_t size = status.st_size - header.size();
  loaded.archive_file = std::make_shared<TemporaryFile>(ClassArchive::kStorage, std::move(file),
                                                        TemporaryFile::Extent{header.size(), size});
  if (header != IndexHeader(trace, *loaded.archive_file, last_block)) return false;
  const absl::StatusOr<std::string> raw =
      loaded.archive_file->Read({last_block, size - last_block});
  return raw.ok() && loaded.index.ParseFromString(*raw);
}

// Nobody sees half a file.
bool ReplaceFile(const std::filesystem::path& path, std::string_view header,
                 const TemporaryFile& blocks) {
  const absl::StatusOr<NamedFile> file = CreateNamedFile(path.parent_path() / ".");
  if (!file.ok()) return false;
  const auto write = [&](std::string_view bytes) {
    return WriteAll(file->descriptor.get(), bytes);
  };
  if (write(header) && blocks.ForEachPiece(write) && rename(file->path.c_str(), path.c_str()) == 0)
    return true;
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

absl::StatusOr<IndexWithArchive> LoadOrBuildIndex(TraceReader& reader) {
  const std::optional<TraceIdentity> trace = reader.identity();
  if (!trace) return BuildIndex(reader);
  const std::string beside = trace->path + ".index";
  const std::filesystem::path cached = CachedIndexPath(*trace);
  if (IndexWithArchive index;
      LoadIndex(beside, *trace, index) || LoadIndex(cached, *trace, index)) {
    return index;
  }
  absl::StatusOr<IndexWithArchive> built = BuildIndex(reader);
  // The question's sections take large blocks, and would not use what the pass has freed.
  malloc_trim(0);
  if (!built.ok() || built->index.ByteSizeLong() > kMaxIndexBytes) return built;
  // A failure costs only time, at the next use.
  TemporaryFile& blocks = *built->archive_file;
  const absl::StatusOr<TemporaryFile::Extent> last =
      blocks.Append(built->index.SerializeAsString());
  if (!last.ok()) return built;
  const std::string header = IndexHeader(*trace, blocks, last->offset);
  if ((MayReplace(beside) && ReplaceFile(beside, header, blocks)) || cached.empty()) return built;
  mkdir(cached.parent_path().parent_path().c_str(), S_IRWXU);
  mkdir(cached.parent_path().c_str(), S_IRWXU);
  ReplaceFile(cached, header, blocks);
  return built;
}

}  // namespace startrail
