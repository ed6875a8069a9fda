#include "tools/cli/browser_launch.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <filesystem>
#include <thread>

#include "base/file_descriptor.h"

namespace startrail {
namespace {

constexpr std::string_view kSuffix = ".html";

std::string RedirectPage(const std::string& url) {
  return R"(<!doctype html><meta charset="utf-8"><meta http-equiv="refresh" content="0;url=)" +
         url + R"("><title>Startrail</title><a href=")" + url + "\">Open the viewer</a>\n";
}

}  // namespace

absl::Status BrowserLaunch::Open(const std::string& url) {
  if (getenv("DISPLAY") == nullptr && getenv("WAYLAND_DISPLAY") == nullptr) return absl::OkStatus();
  std::unique_lock lock(mutex_);
  FileDescriptor file;
  std::string path;
  // A browser in a snap has a /tmp of its own, and cannot read the home folder's hidden files.
  const char* home = getenv("HOME");
  for (const char* folder : {home, static_cast<const char*>(getenv("TMPDIR")), "/tmp"}) {
    if (file.valid() || folder == nullptr || *folder != '/') continue;
    path = std::filesystem::path(folder) / ("startrail-view-XXXXXX" + std::string(kSuffix));
    file = FileDescriptor(mkostemps(path.data(), kSuffix.size(), O_CLOEXEC));
  }
  if (!file.valid()) return SystemError("cannot write " + path);
  removed_.emplace(path_ = path);
  lock.unlock();

  const std::string page = RedirectPage(url);
  std::string opener = "xdg-open";
  const std::array<char*, 3> words = {opener.data(), path.data(), nullptr};
  pid_t child = 0;
  absl::Status status;
  if (write(file.get(), page.data(), page.size()) != std::ssize(page)) {
    status = SystemError("cannot write " + path);
  } else if (const int error =
                 posix_spawnp(&child, words[0], nullptr, nullptr, words.data(), environ);
             error != 0) {
    status = SystemError("cannot start " + opener, error);
  } else {
    std::thread([child] { waitpid(child, nullptr, 0); }).detach();
  }
  if (!status.ok()) RemoveFile();
  return status;
}

void BrowserLaunch::RemoveFile() {
  const std::lock_guard lock(mutex_);
  if (removed_) unlink(path_.c_str());
  removed_.reset();
}

}  // namespace startrail
