#include "base/file_array.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>

#include "base/files.h"
#include "base/temporary_file.h"

namespace startrail {

FileBytes::~FileBytes() {
  if (bytes_ != nullptr) munmap(bytes_, capacity_);
}

absl::Status FileBytes::Reserve(size_t begin, size_t end) {
  if (bytes_ == nullptr) {
    absl::StatusOr<NamedFile> file = CreateNamedFile();
    if (!file.ok()) return file.status();
    unlink(file->path.c_str());
    file_ = std::move(file->descriptor);
    void* const mapped =
        ftruncate(file_.get(), static_cast<off_t>(capacity_)) != 0
            ? MAP_FAILED
            : mmap(nullptr, capacity_, PROT_READ | PROT_WRITE, MAP_SHARED, file_.get(), 0);
    if (mapped == MAP_FAILED) return SystemError("cannot map a file in " + TemporaryFolder());
    bytes_ = static_cast<char*>(mapped);
    // Where the file system has huge pages, they spare a fault for each small one.
    madvise(bytes_, capacity_, MADV_HUGEPAGE);
  }
  // A write to a page for which the disk has no room would be a signal.
  errno = begin >= end ? 0
                       : posix_fallocate(file_.get(), static_cast<off_t>(begin),
                                         static_cast<off_t>(end - begin));
  return errno == 0 ? absl::OkStatus() : SystemError("cannot write in " + TemporaryFolder());
}

void FileBytes::Release(size_t begin, size_t end) {
  if (bytes_ != nullptr) madvise(bytes_ + begin, end - begin, MADV_DONTNEED);
}

}  // namespace startrail
