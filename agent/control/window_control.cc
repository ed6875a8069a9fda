#include "agent/control/window_control.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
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
    const absl::Status status = request->kind == CommandMessageKind::kFetch
                                    ? SendFiles(command)
                                    : Carry(jni, request->kind);
    if (!status.ok())
      return command.Send(CommandMessageKind::kFailed, std::string(status.message()));
    command.Send(CommandMessageKind::kDone, Describe());
  }

  std::string Describe() {
    const std::string& name = session().recorder().name();
    if (ended_) return absl::StrCat(std::string(kTraceHasEnded), ", and went to ", name);
    return absl::StrCat("the window is ", open_ ? "open" : "closed", ", and was started ",
                        openings_, openings_ == 1 ? " time" : " times", "; the trace goes to ",
                        name);
  }

  absl::Status SendFiles(const CommandChannel& command) {
    bool sent = false;
    for (const std::string& path : session().recorder().Files()) {
      const FileDescriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
      // keep= may have removed a part meanwhile.
      if (!file.valid()) continue;
      command.Send(CommandMessageKind::kNote, path, file.get());
      sent = true;
    }
    if (sent) return absl::OkStatus();
    return absl::NotFoundError(session().recorder().name() + " is not a file that can be copied");
  }

  absl::Status Carry(Jni jni, CommandMessageKind request) {
    using enum CommandMessageKind;
    if (!std::ranges::count(std::array{kStart, kStop, kDump, kStatus, kEnd}, request))
      return absl::InvalidArgumentError("the JVM has loaded another version of the agent");
    if (ended_ && (request == kStart || request == kDump))
      return absl::FailedPreconditionError(std::string(kTraceHasEnded));
    if (ended_) return absl::OkStatus();
    absl::Status status = request == kDump ? dump_heap_("ctl") : absl::OkStatus();
    if (request != kDump && request != kStatus) SetWindow(jni, request == kStart);
    Recorder& recorder = session().recorder();
    if (!recorder.Flush()) status.Update(absl::UnavailableError("tracing has stopped"));
    if (request != kEnd || !status.ok()) return status;
    recorder.Finish();
    ended_ = recorder.status().ok();
    return recorder.status();
  }

  void SetWindow(Jni jni, bool open) {
    if (std::exchange(open_, open) == open) return;
    openings_ += open_ ? 1 : 0;
    // The flow has to run from before the window opens until after it has closed.
    if (open_ && session().on_manual_window) session().on_manual_window(jni, true);
    session().recorder().SignalWindow(open_ ? kStartEdge : kStopEdge);
    if (!open_ && session().on_manual_window) session().on_manual_window(jni, false);
  }

  const DumpHeap dump_heap_;
  const std::string path_ = "/tmp/" + ControlSocketName(std::to_string(getpid()));
  std::optional<CommandChannel> listener_;
  bool open_ = false;
  bool ended_ = false;
  uint64_t openings_ = 0;
};

}  // namespace

void AddWindowControl(Session& session, DumpHeap dump_heap) {
  if (session.spec().window.IsManual()) session.Add<WindowControl>(std::move(dump_heap));
}

}  // namespace startrail
