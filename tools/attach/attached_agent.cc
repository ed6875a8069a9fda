#include "tools/attach/attached_agent.h"

#include <poll.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <optional>

#include "absl/cleanup/cleanup.h"
#include "tools/attach/jvm_process.h"

namespace startrail {

absl::StatusOr<AttachedAgent> AttachedAgent::Load(uint64_t pid, const std::string& library,
                                                  NoteHandler on_note) {
  const absl::StatusOr<JvmProcess> jvm = JvmProcess::Find(pid);
  if (!jvm.ok()) return jvm.status();

  // Only the JVM's user can enter the folder, so nobody else can connect.
  std::string folder = jvm->TemporaryFolder() + "/startrail-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) {
    return absl::ErrnoToStatus(errno, "cannot write to the JVM's /tmp");
  }
  const std::string socket = folder + "/attach";
  const absl::Cleanup remove = [&] {
    unlink(socket.c_str());
    rmdir(folder.c_str());
  };
  const absl::StatusOr<CommandChannel> listener = CommandChannel::Listen(socket);
  if (!listener.ok()) return listener.status();
  jvm->GiveAway(socket);
  jvm->GiveAway(folder);

  const std::string socket_for_jvm = "/tmp" + socket.substr(jvm->TemporaryFolder().size());
  if (absl::Status status = jvm->LoadAgent(library, socket_for_jvm); !status.ok()) return status;
  absl::StatusOr<CommandChannel> channel = listener->Accept();
  if (!channel.ok()) return channel.status();
  return AttachedAgent(*std::move(channel), std::move(on_note));
}

bool AttachedAgent::Wait(std::chrono::nanoseconds duration) {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  const int interrupts = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
  // The agent says nothing unasked, so its socket wakes up only when it closes.
  std::array<pollfd, 2> waits = {{{channel_.descriptor(), POLLIN, 0}, {interrupts, POLLIN, 0}}};
  const timespec limit{duration.count() / std::nano::den, duration.count() % std::nano::den};
  ppoll(waits.data(), waits.size(), &limit, nullptr);
  signalfd_siginfo taken{};
  while (read(interrupts, &taken, sizeof taken) > 0) on_note_("stopping early");
  close(interrupts);
  pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
  return waits[0].revents == 0;
}

absl::Status AttachedAgent::Ask(CommandMessageKind kind, std::string_view text, int descriptor) {
  channel_.Send(kind, text, descriptor);
  while (const std::optional<CommandMessage> reply = channel_.Receive()) {
    if (reply->kind == CommandMessageKind::kDone) return absl::OkStatus();
    if (reply->kind == CommandMessageKind::kFailed) return absl::UnknownError(reply->text);
    on_note_(reply->text);
  }
  return absl::UnavailableError("the JVM ended before the agent had finished");
}

}  // namespace startrail
