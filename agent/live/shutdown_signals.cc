#include "agent/live/shutdown_signals.h"

#include <array>
#include <atomic>
#include <csignal>

namespace startrail {
namespace {

constexpr std::array kSignals = {SIGHUP, SIGINT, SIGTERM};

// A handler gets no pointer of its own.
std::array<struct sigaction, SIGTERM + 1> jvm_actions;
std::atomic<bool> signal_seen = false;

void NoticeSignal(int signal, siginfo_t* info, void* context) {
  const struct sigaction& action = jvm_actions[signal];
  if ((action.sa_flags & SA_SIGINFO) != 0) {
    action.sa_sigaction(signal, info, context);
  } else {
    action.sa_handler(signal);
  }
  signal_seen = true;
}

}  // namespace

ShutdownSignals::ShutdownSignals() {
  signal_seen = false;
  for (const int signal : kSignals) {
    struct sigaction action {};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN ||
        action.sa_sigaction == NoticeSignal) {
      continue;
    }
    jvm_actions[signal] = action;
    action.sa_sigaction = NoticeSignal;
    action.sa_flags |= SA_SIGINFO;
    sigaction(signal, &action, nullptr);
  }
}

ShutdownSignals::~ShutdownSignals() {
  for (const int signal : kSignals) {
    struct sigaction action {};
    sigaction(signal, nullptr, &action);
    if (action.sa_sigaction == NoticeSignal) sigaction(signal, &jvm_actions[signal], nullptr);
  }
}

bool ShutdownSignals::seen() const { return signal_seen; }

}  // namespace startrail
