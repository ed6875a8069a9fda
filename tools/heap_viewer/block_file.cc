#include "tools/heap_viewer/block_file.h"

#include <fcntl.h>
#include <zstd.h>

#include <cstdlib>

namespace startrail::viewer {
namespace {

constexpr int kFastLevel = 1;

std::string TemporaryFolder() {
  const char* named = std::getenv("TMPDIR");
  return named == nullptr || *named == '\0' ? "/tmp" : named;
}

absl::Status FileFailure(int error) {
  return SystemError("cannot use a file in " + TemporaryFolder() + " (TMPDIR names another folder)",
                     error);
}

}  // namespace

absl::StatusOr<BlockFile::Place> BlockFile::Append(std::string_view block) {
  if (!file_.valid()) {
    std::string path = TemporaryFolder() + "/startrail-heap-XXXXXX";
    file_ = FileDescriptor(mkostemp(path.data(), O_CLOEXEC));
    if (!file_.valid()) return FileFailure(errno);
    unlink(path.c_str());
  }
  std::string stored(ZSTD_compressBound(block.size()), '\0');
  const size_t size =
      ZSTD_compress(stored.data(), stored.size(), block.data(), block.size(), kFastLevel);
  if (ZSTD_isError(size) != 0) return absl::ResourceExhaustedError(ZSTD_getErrorName(size));
  for (size_t done = 0; done < size;) {
    const ssize_t written = pwrite(file_.get(), &stored[done], size - done, end_ + done);
    if (written < 0) return FileFailure(errno);
    done += written;
  }
  const Place place{end_, static_cast<uint32_t>(size), static_cast<uint32_t>(block.size())};
  end_ += size;
  return place;
}

absl::StatusOr<std::string> BlockFile::Read(const Place& place) const {
  std::string stored(place.stored_bytes, '\0');
  if (pread(file_.get(), stored.data(), stored.size(), place.offset) < 0) return FileFailure(errno);
  std::string block(place.bytes, '\0');
  if (ZSTD_decompress(block.data(), block.size(), stored.data(), stored.size()) != block.size()) {
    return FileFailure(EIO);
  }
  return block;
}

}  // namespace startrail::viewer
