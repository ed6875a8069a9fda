#include "proto/live_client.h"

#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <cstdlib>

#include "absl/strings/ascii.h"
#include "base/sockets.h"

namespace startrail {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::seconds kAnswerTimeout(10);

}  // namespace

absl::StatusOr<std::unique_ptr<LiveClient>> LiveClient::Connect(
    const std::string& address, LiveHello hello, std::chrono::milliseconds patience) {
  const std::string failure = "cannot connect to " + address;
  const absl::StatusOr<std::string> parsed = ParseLocalAddress(address);
  if (!parsed.ok()) return Explained(failure, parsed.status());
  if (absl::Status status = CheckFilters(hello.filters); !status.ok()) return status;
  if (const char* token = std::getenv(kTokenVariable); token != nullptr && hello.token.empty()) {
    hello.token = token;
  }
  hello.token =
      std::string(parsed->starts_with("tcp:") ? absl::StripAsciiWhitespace(hello.token) : "");
  absl::StatusOr<FileDescriptor> socket = startrail::Connect(*parsed, patience);
  if (!socket.ok()) return socket.status();

  std::unique_ptr<LiveClient> client(new LiveClient(*std::move(socket)));
  client->Send(LiveMessageKind::kHello, EncodeHello(hello));
  const absl::StatusOr<LiveMessage> answer = client->NextMessage(Clock::now() + kAnswerTimeout);
  if (answer.ok() && answer->kind == LiveMessageKind::kGoodbye) {
    return absl::PermissionDeniedError(failure + ": " + answer->body);
  }
  if (!answer.ok() && !absl::IsDataLoss(answer.status())) {
    return Explained(failure, answer.status());
  }
  if (!answer.ok() || answer->kind != LiveMessageKind::kInfo) {
    return absl::DataLossError(failure + ": what listens there is not Startrail's agent");
  }
  absl::StatusOr<LiveInfo> info = DecodeInfo(answer->body);
  if (!info.ok()) return Explained(failure, info.status());
  client->info_ = *std::move(info);
  return client;
}

absl::StatusOr<LiveUpdate> LiveClient::Receive(std::optional<std::chrono::milliseconds> timeout) {
  const absl::StatusOr<LiveMessage> message =
      NextMessage(timeout ? Deadline(Clock::now() + *timeout) : std::nullopt);
  absl::StatusOr<LiveUpdate> update = absl::DataLossError("the JVM sent an unknown message");
  if (!message.ok()) {
    update = message.status();
  } else if (message->kind == LiveMessageKind::kGoodbye) {
    update = absl::UnavailableError(message->body);
  } else if (message->kind == LiveMessageKind::kUpdate) {
    update = DecodeUpdate(message->body);
  }
  // A viewer that can no longer follow must not keep the JVM held.
  if (absl::IsDataLoss(update.status())) shutdown(socket_.get(), SHUT_RDWR);
  return update;
}

absl::Status LiveClient::SetFilters(const LayoutFilters& filters) {
  absl::Status status = CheckFilters(filters);
  if (status.ok()) Send(LiveMessageKind::kFilters, EncodeFilters(filters));
  return status;
}

void LiveClient::Disconnect() {
  disconnected_ = true;
  shutdown(socket_.get(), SHUT_RDWR);
}

void LiveClient::Send(LiveMessageKind kind, std::string_view body) {
  std::string bytes;
  AppendLiveMessage(bytes, kind, body);
  const std::lock_guard lock(sending_);
  for (std::string_view left = bytes; !left.empty();) {
    const ssize_t sent = send(socket_.get(), left.data(), left.size(), MSG_NOSIGNAL);
    if (sent >= 0) {
      left.remove_prefix(sent);
    } else if (errno != EAGAIN && errno != EINTR) {
      return;
    } else if (!Await(socket_, POLLOUT, Clock::now() + kAnswerTimeout)) {
      shutdown(socket_.get(), SHUT_RDWR);
    }
  }
}

absl::StatusOr<LiveMessage> LiveClient::NextMessage(Deadline deadline) {
  while (!disconnected_) {
    absl::StatusOr<std::optional<LiveMessage>> message =
        TakeLiveMessage(received_, kMaxAgentMessageBytes);
    if (!message.ok()) return message.status();
    if (std::optional<LiveMessage>& whole = *message; whole) return *std::move(whole);
    if (!Await(socket_, POLLIN, deadline)) {
      return absl::DeadlineExceededError("the JVM has sent nothing in time");
    }
    std::array<char, 65536> buffer;
    const ssize_t size = recv(socket_.get(), buffer.data(), buffer.size(), 0);
    if (size > 0) {
      received_.append(buffer.data(), size);
    } else if (!disconnected_ && (size == 0 || (errno != EAGAIN && errno != EINTR))) {
      return absl::UnavailableError("the JVM has closed the connection");
    }
  }
  return absl::CancelledError("disconnected");
}

}  // namespace startrail
