// The socket of listen=, and the check that a viewer is the JVM's owner.
#pragma once

#include <sys/types.h>

#include <memory>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "base/sockets.h"

namespace startrail {

class ViewerListener {
 public:
  // `address` is as ParseLocalAddress gives it, and a path may have %p and %t. If another process
  // listens there, as a parent JVM with the same options does, this one takes another address.
  static absl::StatusOr<std::unique_ptr<ViewerListener>> Open(const std::string& address);
  // Removes the socket's file, unless another has taken its place.
  ~ViewerListener();

  int descriptor() const { return listener_.socket.get(); }
  // What the user needs to be told in order to connect; may be empty.
  const std::string& note() const { return note_; }
  // The error is for the viewer.
  absl::Status Admit(const FileDescriptor& connection, const std::string& token) const;

 private:
  explicit ViewerListener(Listener listener) : listener_(std::move(listener)) {}

  const Listener listener_;
  std::string token_;  // only for TCP
  std::string path_;   // only for a Unix socket
  ino_t inode_ = 0;
  std::string note_;
};

}  // namespace startrail
