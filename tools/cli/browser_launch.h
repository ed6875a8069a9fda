// Opens a secret URL in the user's browser. Other users can read a command line, so the browser
// gets the name of a file for its owner only, which leads on to the URL.
#pragma once

#include <mutex>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "tools/command/interruption.h"

namespace startrail {

class BrowserLaunch {
 public:
  ~BrowserLaunch() { RemoveFile(); }

  // Does nothing without a display. The URL must need no escaping in HTML.
  absl::Status Open(const std::string& url);
  // For when the browser has arrived. Any thread may call it. An interruption removes the file too.
  void RemoveFile();

 private:
  std::mutex mutex_;
  std::string path_;
  std::optional<RemovedOnInterruption> removed_;
};

}  // namespace startrail
