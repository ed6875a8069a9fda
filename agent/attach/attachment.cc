#include "agent/attach/attachment.h"

#include <chrono>
#include <exception>
#include <memory>
#include <optional>
#include <thread>
#include <utility>
#include <vector>

#include "absl/strings/str_join.h"
#include "agent/attach/late_session.h"
#include "agent/core/agent_thread.h"
#include "agent/core/session.h"
#include "agent/events/event_sources.h"
#include "agent/heap/heap_dumps.h"
#include "proto/control/command_channel.h"

namespace startrail {
namespace {

class Attachment {
 public:
  Attachment(JavaVM* vm, CommandChannel channel) : vm_(vm), channel_(std::move(channel)) {}

  void Serve(Jni jni) noexcept {
    try {
      while (std::optional<CommandMessage> request = channel_.Receive()) {
        const absl::Status status = Handle(jni, *request);
        if (status.ok()) {
          channel_.Send(CommandMessageKind::kDone);
        } else {
          Refuse(status);
        }
      }
      Stop(jni).IgnoreError();
    } catch (const std::exception& error) {
      if (session_ != nullptr) session_->Contain(error);
    }
  }

  void Refuse(const absl::Status& status) const {
    channel_.Send(CommandMessageKind::kFailed, std::string(status.message()));
  }

 private:
  absl::Status Handle(Jni jni, CommandMessage& request) {
    if (request.kind == CommandMessageKind::kStop) return Stop(jni);
    if (request.kind == CommandMessageKind::kDump && session_ != nullptr) {
      return dump_heap_("attach");
    }
    if (request.kind == CommandMessageKind::kStart && session_ == nullptr) {
      return Start(jni, request.text, std::move(request.descriptor));
    }
    return absl::InvalidArgumentError("the JVM has loaded another version of the agent");
  }

  absl::Status Start(Jni jni, const std::string& option_text, FileDescriptor output) {
    absl::StatusOr<AgentOptions> options = ParseAgentOptions(option_text, /*attached=*/true);
    if (!options.ok()) return options.status();
    const bool to_descriptor = output.valid();
    if (to_descriptor) options->output.destination = "fd:" + std::to_string(output.get());
    if (!options->spec.warning.empty()) Note(options->spec.warning);
    const std::vector<std::string> removed = KeepWhatComesLate(options->spec);

    const absl::StatusOr<Session*> opened = Session::Open(vm_, *std::move(options), /*late=*/true);
    if (!opened.ok()) return opened.status();
    output.Release();  // to the trace
    session_ = *opened;
    session_->threads().Current().covered = false;
    if (!removed.empty()) {
      const std::string list = absl::StrJoin(removed, ", ");
      Note("an agent that comes late cannot get these, and leaves them out: " + list);
      session_->Untraced("attached", "cannot get " + list);
    }
    if (session_->spec().Wants(RecordId::kObjectAlloc)) {
      Note(std::string(kUnseenAllocations));
    }
    AddJvmtiEvents(*session_).on_note = [this](const std::string& text) { Note(text); };
    AddLateAllocations(*session_);
    dump_heap_ = AddHeapDumps(*session_);
    AddAbruptExits(*session_);
    absl::Status status = session_->StartLate(jni);
    if (!status.ok()) Stop(jni).IgnoreError();
    if (status.ok() && !to_descriptor) Note("the trace goes to " + session_->recorder().name());
    return status;
  }

  absl::Status Stop(Jni jni) {
    Session* session = std::exchange(session_, nullptr);
    if (session == nullptr) return absl::OkStatus();
    session->Detach(jni);
    return session->recorder().status();
  }

  void Note(const std::string& text) const { channel_.Send(CommandMessageKind::kNote, text); }

  JavaVM* vm_;
  CommandChannel channel_;
  Session* session_ = nullptr;
  DumpHeap dump_heap_;
};

// A thread needs the environment that started it for as long as it runs, so all attaches share one.
// Only the JVM's attach listener calls this.
absl::StatusOr<Jvmti> ThreadEnvironment(JavaVM* vm) {
  static Jvmti shared;
  // The JVM takes an attach a moment before it has started, but gives no environment until then.
  constexpr int kTries = 1000;
  for (int i = 0; !shared && i < kTries; ++i) {
    if (i > 0) std::this_thread::sleep_for(std::chrono::milliseconds(10));
    shared = Jvmti::Create(vm, {}).value_or(Jvmti());
  }
  if (shared) return shared;
  return absl::UnavailableError("the JVM is still starting, or is older than JDK 11");
}

}  // namespace

absl::Status ServeAttachCommand(JavaVM* vm, const std::string& socket_path) {
  absl::StatusOr<CommandChannel> channel = CommandChannel::Connect(socket_path);
  if (!channel.ok()) return channel.status();
  const Jni jni = CurrentJni(vm);
  const absl::StatusOr<Jvmti> jvmti = ThreadEnvironment(vm);
  const auto attachment = std::make_shared<Attachment>(vm, *std::move(channel));
  const auto serve = [attachment](Jni own) { attachment->Serve(own); };
  const absl::Status status =
      jvmti.ok() ? StartAgentThread(*jvmti, jni, "attach", serve) : jvmti.status();
  if (!status.ok()) attachment->Refuse(status);
  return absl::OkStatus();
}

}  // namespace startrail
