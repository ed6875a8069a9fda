// A listening Unix socket in a temporary folder that only this user can enter.
#pragma once

#include <string>

#include "absl/status/status.h"
#include "proto/file_descriptor.h"
#include "tools/cli/private_folder.h"

namespace startrail {

class PrivateSocket {
 public:
  absl::Status Listen();

  std::string path() const { return folder_.path() + "/trace"; }
  // -1 before Listen.
  int descriptor() const { return socket_.get(); }

 private:
  PrivateFolder folder_;
  FileDescriptor socket_;
};

}  // namespace startrail
