// Opens a secret URL in the user's browser. Other users can read a command line, so the browser
// gets the name of a file for its owner only, which leads on to the URL.
#pragma once

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "absl/status/status.h"
#include "base/files.h"
#include "base/temporary_file.h"
#include "tools/command/interruption.h"

namespace startrail {

inline std::string RedirectPage(const std::string& url) {
  return R"(<!doctype html><meta charset="utf-8"><meta http-equiv="refresh" content="0;url=)" +
         url + R"("><title>Startrail</title><a href=")" + url + "\">Open the viewer</a>\n";
}

class BrowserLaunch {
 public:
  ~BrowserLaunch() { RemoveFile(); }

  // Does nothing without a display. The URL must need no escaping in HTML.
  absl::Status Open(const std::string& url) {
    if (getenv("DISPLAY") == nullptr && getenv("WAYLAND_DISPLAY") == nullptr)
      return absl::OkStatus();
    std::unique_lock lock(mutex_);
    absl::StatusOr<NamedFile> file;
    // A browser in a snap has a /tmp of its own, and cannot read the home folder's hidden files.
    const char* home = getenv("HOME");
    for (const std::string& folder :
         {std::string(home ? home : ""), TemporaryFolder(), std::string("/tmp")}) {
      if (!file.ok() && folder.starts_with('/')) file = CreateNamedFile(folder, ".html");
    }
    if (!file.ok()) return file.status();
    std::string& path = file->path;
    removed_.emplace(path_ = path);
    lock.unlock();

    std::string opener = "xdg-open";
    const std::array<char*, 3> words = {opener.data(), path.data(), nullptr};
    pid_t child = 0;
    absl::Status status;
    if (!WriteAll(file->descriptor.get(), RedirectPage(url))) {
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

  // For when the browser has arrived. Any thread may call it. An interruption removes the file too.
  void RemoveFile() {
    const std::lock_guard lock(mutex_);
    if (removed_) unlink(path_.c_str());
    removed_.reset();
  }

 private:
  std::mutex mutex_;
  std::string path_;
  std::optional<RemovedOnInterruption> removed_;
};

}  // namespace startrail
