#include "tools/heap/spool.h"

#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <string>

namespace startrail {
namespace {

std::string Folder() {
  const char* folder = std::getenv("TMPDIR");  // NOLINT(concurrency-mt-unsafe)
  return folder != nullptr && *folder != '\0' ? folder : "/tmp";
}

absl::Status Failure() {
  const int error = errno;
  return absl::ErrnoToStatus(
      error, "cannot use a temporary file in " + Folder() + " (TMPDIR names another folder)");
}

}  // namespace

void Spool::Open() {
  std::string path = Folder() + "/startrail-XXXXXX";
  const int descriptor = mkstemp(path.data());
  if (descriptor >= 0) {
    unlink(path.c_str());
    file_.reset(fdopen(descriptor, "w+"));
  }
  if (file_ != nullptr) return;
  status_ = Failure();
  if (descriptor >= 0) close(descriptor);
}

void Spool::Append(std::string_view block) {
  if (status_.ok() && file_ == nullptr) Open();
  if (!status_.ok() || block.empty()) return;
  const size_t size = block.size();
  if (std::fwrite(&size, sizeof size, 1, file_.get()) != 1 ||
      std::fwrite(block.data(), size, 1, file_.get()) != 1) {
    status_ = Failure();
  }
}

absl::Status Spool::ForEach(const std::function<absl::Status(std::string_view)>& read) {
  if (!status_.ok() || file_ == nullptr) return status_;
  if (std::fseek(file_.get(), 0, SEEK_SET) != 0) return Failure();
  std::string block;
  for (size_t size = 0; std::fread(&size, sizeof size, 1, file_.get()) == 1;) {
    block.resize(size);
    if (std::fread(block.data(), size, 1, file_.get()) != 1) return Failure();
    if (absl::Status status = read(block); !status.ok()) return status;
  }
  return std::ferror(file_.get()) != 0 ? Failure() : absl::OkStatus();
}

}  // namespace startrail
