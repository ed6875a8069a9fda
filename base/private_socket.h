// A listening Unix socket in a temporary folder that only this user can enter.
#pragma once

#include <string>

#include "absl/status/status.h"
#include "base/file_descriptor.h"

namespace startrail {

class PrivateSocket {
 public:
  PrivateSocket() = default;
  ~PrivateSocket();
  PrivateSocket(const PrivateSocket&) = delete;
  PrivateSocket& operator=(const PrivateSocket&) = delete;

  absl::Status Listen();

  // It is removed with all in it.
  const std::string& folder() const { return folder_; }
  std::string path() const { return folder_ + "/trace"; }
  // -1 before Listen.
  int descriptor() const { return socket_.get(); }

 private:
  std::string folder_;
  FileDescriptor socket_;
};

}  // namespace startrail
