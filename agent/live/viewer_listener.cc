#include "agent/live/viewer_listener.h"

#include <sys/random.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <string_view>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "agent/sinks/destination.h"
#include "proto/container/part_names.h"
#include "proto/control/live_protocol.h"

namespace startrail {
namespace {

constexpr std::string_view kUnix = "unix:";
constexpr size_t kMinTokenBytes = 16;
constexpr size_t kMaxTokenBytes = 1024;

std::string GivenToken() {
  const char* token = std::getenv(kTokenVariable);
  return token == nullptr ? "" : TrimToken(token);
}

absl::StatusOr<std::string> ChooseToken() {
  if (std::string given = GivenToken(); !given.empty()) {
    if (given.size() >= kMinTokenBytes && given.size() <= kMaxTokenBytes) return given;
    return absl::InvalidArgumentError(absl::StrCat(kTokenVariable, " needs from ", kMinTokenBytes,
                                                   " to ", kMaxTokenBytes, " characters"));
  }
  std::string bytes(kMinTokenBytes, '\0');
  if (getentropy(bytes.data(), bytes.size()) != 0) return SystemError("cannot make a token");
  return absl::BytesToHexString(bytes);
}

// Takes as long wherever the first difference is.
bool IsToken(const std::string& given, const std::string& token) {
  if (given.size() != token.size()) return false;
  unsigned difference = 0;
  for (size_t i = 0; i < token.size(); ++i) difference |= given[i] ^ token[i];
  return difference == 0;
}

std::string OwnAddress(const std::string& taken) {
  if (!taken.starts_with(kUnix)) return taken.substr(0, taken.rfind(':')) + ":0";
  return std::string(kUnix) +
         InsertBeforeExtension(taken.substr(kUnix.size()), absl::StrCat("-", getpid()));
}

}  // namespace

absl::StatusOr<std::unique_ptr<ViewerListener>> ViewerListener::Open(const std::string& address) {
  const std::string wanted = ExpandPlaceholders(address);
  const bool is_unix = wanted.starts_with(kUnix);
  struct stat file {};
  if (is_unix && lstat(wanted.c_str() + kUnix.size(), &file) == 0 && !S_ISSOCK(file.st_mode)) {
    return absl::AlreadyExistsError("cannot listen on " + wanted +
                                    ": something other than a socket has that name");
  }
  const absl::StatusOr<std::string> token = is_unix ? std::string() : ChooseToken();
  if (!token.ok()) return token.status();
  absl::StatusOr<Listener> listener = ListenOn(wanted);
  const bool taken = absl::IsAlreadyExists(listener.status());
  if (taken) listener = ListenOn(OwnAddress(wanted));
  if (!listener.ok()) return listener.status();

  std::unique_ptr<ViewerListener> made(new ViewerListener(*std::move(listener)));
  const std::string& bound = made->listener_.address;
  made->token_ = *token;
  if (is_unix && lstat(bound.c_str() + kUnix.size(), &file) == 0) {
    made->path_ = bound.substr(kUnix.size());
    made->inode_ = file.st_ino;
  }
  if (taken) made->note_ = "another process is using " + wanted + ", so this one is ";
  if (taken || !is_unix) made->note_ += "listening on " + bound;
  if (!is_unix && GivenToken().empty()) made->note_ += " with the token " + *token;
  return made;
}

ViewerListener::~ViewerListener() {
  struct stat file {};
  if (lstat(path_.c_str(), &file) == 0 && file.st_ino == inode_) unlink(path_.c_str());
}

absl::Status ViewerListener::Admit(const FileDescriptor& connection,
                                   const std::string& token) const {
  if (listener_.address.starts_with(kUnix)) {
    // The file's mode keeps others out only until someone changes it.
    ucred peer{};
    socklen_t size = sizeof peer;
    if (getsockopt(connection.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
        peer.uid == geteuid()) {
      return absl::OkStatus();
    }
    return absl::PermissionDeniedError("only the user who owns the JVM may connect");
  }
  if (IsToken(token, token_)) return absl::OkStatus();
  return absl::PermissionDeniedError(
      absl::StrCat(token.empty() ? "a token is needed" : "the token is wrong", "; it is the JVM's ",
                   kTokenVariable, ", or else in the line that the JVM printed at its start"));
}

}  // namespace startrail
