#include "agent/live/viewer_listener.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "agent/sinks/destination.h"
#include "proto/container/part_names.h"
#include "proto/control/live_protocol.h"

namespace startrail {
namespace {

constexpr size_t kMinTokenBytes = 16;
constexpr size_t kMaxTokenBytes = 1024;

std::string GivenToken() {
  const char* token = std::getenv(kTokenVariable);
  return token == nullptr ? "" : std::string(absl::StripAsciiWhitespace(token));
}

absl::StatusOr<std::string> ChooseToken() {
  if (const std::string given = GivenToken(); !given.empty()) {
    if (given.size() >= kMinTokenBytes && given.size() <= kMaxTokenBytes) return GivenToken();
    return absl::InvalidArgumentError(absl::StrCat(kTokenVariable, " needs from ", kMinTokenBytes,
                                                   " to ", kMaxTokenBytes, " characters"));
  }
  return NewToken();
}

std::string OwnAddress(const std::string& taken) {
  const std::optional<std::string> path = SocketPathOf(taken);
  if (!path) return taken.substr(0, taken.rfind(':')) + ":0";
  return "unix:" + InsertBeforeExtension(*path, absl::StrCat("-", getpid()));
}

}  // namespace

absl::StatusOr<std::unique_ptr<ViewerListener>> ViewerListener::Open(const std::string& address) {
  const std::string wanted = ExpandPlaceholders(address);
  const std::optional<std::string> path = SocketPathOf(wanted);
  const bool is_unix = path.has_value();
  struct stat file {};
  if (is_unix && lstat(path->c_str(), &file) == 0 && !S_ISSOCK(file.st_mode)) {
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
  made->path_ = SocketPathOf(bound).value_or("");
  if (lstat(made->path_.c_str(), &file) == 0) made->inode_ = file.st_ino;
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
  if (!path_.empty()) {
    // The file's mode keeps others out only until someone changes it.
    const std::optional<ucred> peer = PeerOf(connection);
    if (peer && peer->uid == geteuid()) return absl::OkStatus();
    return absl::PermissionDeniedError("only the user who owns the JVM may connect");
  }
  if (IsToken(token, token_)) return absl::OkStatus();
  return absl::PermissionDeniedError(
      absl::StrCat(token.empty() ? "a token is needed" : "the token is wrong", "; it is the JVM's ",
                   kTokenVariable, ", or else in the line that the JVM printed at its start"));
}

}  // namespace startrail
