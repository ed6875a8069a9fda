// Threads that leave signals to the rest of the process, be that a JVM or a command.
#pragma once

#include <pthread.h>

#include <csignal>
#include <string>
#include <system_error>
#include <thread>
#include <utility>

#include "absl/status/statusor.h"
#include "base/file_descriptor.h"

namespace startrail {

// The new thread takes no signals, and gets errors instead of SIGPIPE and SIGXFSZ.
template <typename Function>
absl::StatusOr<std::thread> StartWithoutSignals(const std::string& what, Function function) {
  sigset_t all;
  sigset_t old;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &old);
  absl::StatusOr<std::thread> thread;
  try {
    thread = std::thread(std::move(function));
  } catch (const std::system_error& error) {
    thread = SystemError("cannot start " + what, error.code().value());
  }
  pthread_sigmask(SIG_SETMASK, &old, nullptr);
  return thread;
}

}  // namespace startrail
