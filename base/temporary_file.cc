#include "base/temporary_file.h"

#include <fcntl.h>

#include <cstdlib>
#include <filesystem>

#include "base/files.h"

namespace startrail {
namespace {

absl::Status TemporaryFileError(int error, const std::string& folder = TemporaryFolder()) {
  return SystemError("cannot use a temporary file in " + folder + " (TMPDIR names another folder)",
                     error);
}

}  // namespace

std::string TemporaryFolder() {
  const char* folder = std::getenv("TMPDIR");
  return folder != nullptr && *folder != '\0' ? folder : "/tmp";
}

absl::StatusOr<NamedFile> CreateNamedFile(const std::string& folder, const std::string& extension) {
  std::string path = folder + "/startrail-XXXXXX" + extension;
  FileDescriptor file(mkostemps(path.data(), static_cast<int>(extension.size()), O_CLOEXEC));
  if (!file.valid()) return TemporaryFileError(errno, folder);
  return NamedFile{std::move(path), std::move(file)};
}

absl::StatusOr<TemporaryFile::Extent> TemporaryFile::Append(std::string_view block) {
  if (!file_.valid()) {
    absl::StatusOr<NamedFile> file = CreateNamedFile();
    if (!file.ok()) return file.status();
    unlink(file->path.c_str());
    file_ = std::move(file->descriptor);
  }
  if (status_.ok() && !WriteAll(file_.get(), block)) status_ = TemporaryFileError(errno);
  if (!status_.ok()) return status_;
  return Extent{std::exchange(size_, size_ + block.size()), block.size()};
}

absl::StatusOr<std::string> TemporaryFile::Read(Extent extent) const {
  std::string block(extent.size, '\0');
  const ssize_t size = pread(file_.get(), block.data(), block.size(), extent.offset);
  if (size != std::ssize(block)) return TemporaryFileError(size < 0 ? errno : EIO);
  return block;
}

PrivateFolder::~PrivateFolder() {
  if (std::error_code error; !path_.empty()) std::filesystem::remove_all(path_, error);
}

absl::Status PrivateFolder::Create(const std::string& parent) {
  std::string path = parent + "/startrail-XXXXXX";
  if (mkdtemp(path.data()) == nullptr) return SystemError("cannot make a folder in " + parent);
  path_ = std::move(path);
  return absl::OkStatus();
}

}  // namespace startrail
