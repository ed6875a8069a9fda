#include "agent/sinks/inherited_stream.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "base/checksum.h"
#include "base/files.h"
#include "base/process_stat.h"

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
    ancestor = ReadProcessStat(folder).value_or(ProcessStat()).parent;
  }
  return false;
}

}  // namespace startrail
