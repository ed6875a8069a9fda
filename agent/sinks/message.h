// Tells the user something, on standard error.
#pragma once

#include <unistd.h>

#include <string>

namespace startrail {

// One write and no stdio, whose locks a thread of the program may hold.
inline void PrintMessage(const std::string& message) {
  const std::string line = "startrail: " + message + "\n";
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, line.data(), line.size());
}

}  // namespace startrail
