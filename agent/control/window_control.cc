#include "agent/control/window_control.h"

#include <poll.h>
#include <unistd.h>

#include <chrono>
#include <optional>
#include <string>
#include <thread>
#include <utility>

#include "absl/strings/str_cat.h"
#include "agent/core/agent_thread.h"
#include "agent/sinks/message.h"
#include "base/sockets.h"
#include "proto/control/command_channel.h"

namespace startrail {
namespace {

// A command that connects and says nothing must not keep the next one waiting for good.
constexpr std::chrono::seconds kRequestPatience(5);
// After a failure to accept, as when the program has used up its descriptors.
constexpr std::chrono::milliseconds kAcceptPause(100);

class WindowControl : public EventSource {
 public:
  WindowControl(Session& session, DumpHeap dump_heap)
      : EventSource(session), dump_heap_(std::move(dump_heap)) {}

  absl::Status Start() override {
    absl::StatusOr<CommandChannel> listener = CommandChannel::Listen(path_);
    if (!listener.ok()) return listener.status();
    listener_ = *std::move(listener);
    return absl::OkStatus();
  }

  void OnVmInit(Jni jni) override {
    const MutedScope own_work(session().threads(), jni);
    const absl::Status status =
        StartAgentThread(session().jvmti(), jni, "window", [this](Jni own) { Serve(own); });
    if (status.ok()) return;
    PrintMessage(absl::StrCat(status.message(), ", so startrail ctl cannot open the window"));
    listener_.reset();
  }

  void OnVmDeath(Jni /*jni*/) override { unlink(path_.c_str()); }

 private:
  void Serve(Jni jni) {
    while (Await(listener_->socket(), POLLIN, std::nullopt)) {
      const absl::StatusOr<CommandChannel> command = listener_->Accept();
      if (command.ok()) {
        Contained([&] { Answer(jni, *command); });
      } else {
        std::this_thread::sleep_for(kAcceptPause);
      }
    }
  }

  void Answer(Jni jni, const CommandChannel& command) {
    // The file's mode keeps others out only until someone changes it.
    const std::optional<ucred> peer = PeerOf(command.socket());
    if (!peer || (peer->uid != geteuid() && peer->uid != 0))
      return command.Send(CommandMessageKind::kFailed,
                          "only the user who owns the JVM may do that");
    if (!Await(command.socket(), POLLIN, std::chrono::steady_clock::now() + kRequestPatience))
      return;
    const std::optional<CommandMessage> request = command.Receive();
    if (!request) return;
    absl::Status status = Carry(jni, request->kind);
    if (!session().recorder().Flush()) status.Update(absl::UnavailableError("tracing has stopped"));
    if (!status.ok())
      return command.Send(CommandMessageKind::kFailed, std::string(status.message()));
    command.Send(CommandMessageKind::kDone,
                 absl::StrCat("the window is ", open_ ? "open" : "closed", ", and was started ",
                              openings_, openings_ == 1 ? " time" : " times",
                              "; the trace goes to ", session().recorder().name()));
  }

  absl::Status Carry(Jni jni, CommandMessageKind request) {
    using enum CommandMessageKind;
    if (request == kDump) return dump_heap_("ctl");
    if (request != kStart && request != kStop && request != kStatus)
      return absl::InvalidArgumentError("the JVM has loaded another version of the agent");
    if (request == kStatus || open_ == (request == kStart)) return absl::OkStatus();
    open_ = !open_;
    openings_ += open_ ? 1 : 0;
    // The flow has to run from before the window opens until after it has closed.
    if (open_ && session().on_manual_window) session().on_manual_window(jni, true);
    session().recorder().SignalWindow(open_ ? kStartEdge : kStopEdge);
    if (!open_ && session().on_manual_window) session().on_manual_window(jni, false);
    return absl::OkStatus();
  }

  const DumpHeap dump_heap_;
  const std::string path_ = "/tmp/" + ControlSocketName(std::to_string(getpid()));
  std::optional<CommandChannel> listener_;
  bool open_ = false;
  uint64_t openings_ = 0;
};

}  // namespace

void AddWindowControl(Session& session, DumpHeap dump_heap) {
  if (session.spec().window.IsManual()) session.Add<WindowControl>(std::move(dump_heap));
}

}  // namespace startrail
