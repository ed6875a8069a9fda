#include "base/files.h"

#include <fcntl.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "base/file_descriptor.h"

namespace startrail {

absl::StatusOr<std::string> ReadFile(const std::string& path, size_t limit) {
  const FileDescriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::string bytes;
  std::array<char, 8192> block;
  while (file.valid()) {
    const size_t wanted = std::min(block.size(), limit - bytes.size());
    const ssize_t size = TEMP_FAILURE_RETRY(read(file.get(), block.data(), wanted));
    if (size == 0) return bytes;
    if (size < 0) break;
    bytes.append(block.data(), size);
  }
  const int error = errno;
  const std::string cause = std::generic_category().message(error);
  return error == ENOENT ? absl::NotFoundError(cause) : absl::FailedPreconditionError(cause);
}

std::vector<std::string> ListFolder(const std::string& path) {
  std::vector<std::string> names;
  std::error_code error;
  std::filesystem::directory_iterator entry(path, error);
  for (; !error && entry != end(entry); entry.increment(error)) {
    names.push_back(entry->path().filename());
  }
  return names;
}

bool WriteAll(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t size = TEMP_FAILURE_RETRY(write(descriptor, bytes.data(), bytes.size()));
    if (size < 0) return false;
    bytes.remove_prefix(size);
  }
  return true;
}

}  // namespace startrail
