#include "tools/attach/attached_agent.h"

#include <poll.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <optional>

#include "absl/strings/str_cat.h"
#include "tools/attach/jvm_folder.h"

namespace startrail {

absl::StatusOr<AttachedAgent> AttachedAgent::Load(const JvmProcess& jvm, const std::string& library,
                                                  NoteHandler on_note) {
  JvmFolder folder(jvm);
  if (const absl::Status status = folder.Create(); !status.ok()) {
    return absl::Status(status.code(),
                        absl::StrCat("cannot write to the JVM's /tmp: ", status.message()));
  }
  const absl::StatusOr<CommandChannel> listener = CommandChannel::Listen(folder.OurPath("attach"));
  if (!listener.ok()) return listener.status();
  jvm.GiveAway(folder.OurPath("attach"));

  JvmFolder library_folder(jvm);
  const absl::StatusOr<std::string> placed = PlaceLibrary(jvm, library, library_folder);
  if (!placed.ok()) return placed.status();
  if (absl::Status status = jvm.LoadAgent(*placed, folder.JvmPath("attach")); !status.ok()) {
    if (*placed != library) on_note("in a container, use the tarball: it needs only glibc 2.28");
    return status;
  }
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
