#include "agent/sinks/inherited_stream.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <string_view>

#include "base/checksum.h"
#include "base/files.h"

namespace startrail {
namespace {

constexpr int kMaxGenerations = 64;

// The mark is an empty anonymous file, whose name shows in /proc/PID/fd.
std::string MarkName(const std::string& stream) {
  return "startrail-" + std::to_string(ChecksumOf(stream));
}

bool HoldsMark(const std::string& process_folder, const std::string& name) {
  const std::string folder = process_folder + "/fd/";
  return std::ranges::any_of(ListFolder(folder), [&](const std::string& descriptor) {
    std::error_code error;
    return std::filesystem::read_symlink(folder + descriptor, error)
        .native()
        .starts_with("/memfd:" + name + " ");
  });
}

// 0 if it is unknown.
pid_t ParentOf(const std::string& process_folder) {
  const std::string line = ReadFile(process_folder + "/stat").value_or("");
  // It reads "PID (NAME) STATE PARENT ...", and the name may hold anything.
  constexpr std::string_view kBeforeParent = ") S ";
  const size_t name_end = line.rfind(')');
  if (name_end == std::string_view::npos || name_end + kBeforeParent.size() > line.size()) return 0;
  return static_cast<pid_t>(std::strtol(&line[name_end + kBeforeParent.size()], nullptr, 10));
}

}  // namespace

FileDescriptor MarkAsUsed(const std::string& stream) {
  return FileDescriptor(memfd_create(MarkName(stream).c_str(), MFD_CLOEXEC));
}

bool IsUsedByAncestor(const std::string& stream) {
  const std::string name = MarkName(stream);
  pid_t ancestor = getppid();
  for (int i = 0; i < kMaxGenerations && ancestor > 0; ++i) {
    const std::string folder = "/proc/" + std::to_string(ancestor);
    if (HoldsMark(folder, name)) return true;
    ancestor = ParentOf(folder);
  }
  return false;
}

}  // namespace startrail
