#include "agent/live/live_server.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>

#include <exception>
#include <utility>
#include <vector>

#include "base/quiet_thread.h"

namespace startrail {
namespace {

// Connections that say nothing cannot use up the program's descriptors, nor keep a viewer out.
constexpr size_t kMaxCallers = 8;
constexpr int kAcceptRetryMillis = 200;
// How long a viewer that lags behind can delay the JVM's exit.
constexpr std::chrono::milliseconds kFarewellPatience(200);

}  // namespace

absl::StatusOr<std::unique_ptr<LiveServer>> LiveServer::Open(const std::string& address,
                                                             bool watches_signals) {
  absl::StatusOr<std::unique_ptr<ViewerListener>> listener = ViewerListener::Open(address);
  if (!listener.ok()) return listener.status();
  FileDescriptor alarm(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK));
  if (!alarm.valid()) return SystemError("cannot listen on " + address);
  return std::unique_ptr<LiveServer>(
      new LiveServer(*std::move(listener), std::move(alarm), watches_signals));
}

LiveServer::LiveServer(std::unique_ptr<ViewerListener> listener, FileDescriptor alarm,
                       bool watches_signals)
    : listener_(std::move(listener)),
      alarm_(std::move(alarm)),
      feed_([this] { Wake(); }, watches_signals) {}

absl::Status LiveServer::Start(LiveInfo info, std::function<void()> on_viewer) {
  info_ = std::move(info);
  on_viewer_ = std::move(on_viewer);
  absl::StatusOr<std::thread> thread =
      StartWithoutSignals("the thread for listen=", [this] { Run(); });
  if (!thread.ok()) return thread.status();
  thread_ = *std::move(thread);
  return absl::OkStatus();
}

void LiveServer::Stop(const std::string& reason) {
  stopping_ = true;
  Wake();
  if (thread_.joinable()) thread_.join();
  listener_.reset();
  callers_.clear();
  const std::string rest = feed_.TakeOutput();
  feed_.Disconnect();
  if (viewer_ && viewer_->Send(rest)) viewer_->Leave(reason, kFarewellPatience);
  viewer_.reset();
}

void LiveServer::Wake() const { eventfd_write(alarm_.get(), 1); }

void LiveServer::Run() {
  pthread_setname_np(pthread_self(), "startrail-live");
  while (!stopping_) {
    try {
      Await();
      Accept();
      // The viewer comes first, so that one which has left is not told of its successor.
      if (viewer_ && !Serve(*viewer_)) DropViewer();
      callers_.remove_if([this](Connection& caller) { return Hear(caller); });
    } catch (const std::exception&) {
      callers_.clear();
      DropViewer();
    }
  }
}

void LiveServer::Await() const {
  std::vector<pollfd> waits = {{alarm_.get(), POLLIN, 0}};
  if (!cannot_accept_) waits.push_back({listener_->descriptor(), POLLIN, 0});
  for (const Connection& caller : callers_) waits.push_back({caller.socket().get(), POLLIN, 0});
  if (viewer_) {
    const auto events = static_cast<int16_t>(viewer_->has_unsent() ? POLLIN | POLLOUT : POLLIN);
    waits.push_back({viewer_->socket().get(), events, 0});
  }
  poll(waits.data(), waits.size(), cannot_accept_ ? kAcceptRetryMillis : -1);
  eventfd_t ignored = 0;
  eventfd_read(alarm_.get(), &ignored);
}

void LiveServer::Accept() {
  FileDescriptor socket(accept4(listener_->descriptor(), nullptr, nullptr, SOCK_CLOEXEC));
  cannot_accept_ = !socket.valid() && errno != EAGAIN && errno != ECONNABORTED;
  if (!socket.valid()) return;
  const int on = 1;
  setsockopt(socket.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  if (callers_.size() == kMaxCallers) callers_.pop_front();
  callers_.emplace_back(std::move(socket));
}

bool LiveServer::Hear(Connection& caller) {
  if (!caller.Read()) return true;
  const absl::StatusOr<std::optional<LiveMessage>> taken = caller.TakeMessage();
  const std::optional<LiveMessage> message = taken.value_or(std::nullopt);
  if (taken.ok() && !message) return false;
  absl::StatusOr<LiveHello> hello =
      absl::InvalidArgumentError("this is Startrail's agent, which talks to `startrail view`");
  if (message && message->kind == LiveMessageKind::kHello) hello = DecodeHello(message->body);
  const absl::Status status =
      hello.ok() ? listener_->Admit(caller.socket(), hello->token) : hello.status();
  if (!status.ok()) {
    caller.Leave(std::string(status.message()));
    return true;
  }
  if (viewer_) viewer_->Leave("another viewer has connected to the JVM");
  viewer_ = std::move(caller);
  feed_.Connect(*hello);
  std::string answer;
  AppendLiveMessage(answer, LiveMessageKind::kInfo, EncodeInfo(info_));
  viewer_->Send(answer);
  on_viewer_();
  Wake();  // for commands that came with the hello
  return true;
}

bool LiveServer::Serve(Connection& viewer) {
  if (!viewer.Read()) return false;
  while (true) {
    const absl::StatusOr<std::optional<LiveMessage>> taken = viewer.TakeMessage();
    const std::optional<LiveMessage> command = taken.value_or(std::nullopt);
    if (taken.ok() && !command) break;
    if (const absl::Status status = command ? feed_.Obey(*command) : taken.status(); !status.ok()) {
      viewer.Leave(std::string(status.message()));
      return false;
    }
  }
  // What the socket has no room for stays with the feed, which limits it.
  return viewer.Send() && (viewer.has_unsent() || viewer.Send(feed_.TakeOutput()));
}

void LiveServer::DropViewer() {
  feed_.Disconnect();
  viewer_.reset();
}

}  // namespace startrail
