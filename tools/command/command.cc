#include "tools/command/command.h"

#include <iostream>

#include "tools/analyzer/escape.h"
#include "tools/command/progress.h"

namespace startrail {

std::map<std::string, CommandEntry>& Commands() {
  static std::map<std::string, CommandEntry> commands;
  return commands;
}

void Warn(std::string_view message) {
  EndProgress();
  std::cerr << "startrail: " + EscapeText(message) + "\n";
}

int Fail(const absl::Status& status) {
  Warn(std::string(status.message()));
  return kExitFailed;
}

int FailUsage(std::string_view message) {
  Warn(message);
  return kExitUsage;
}

}  // namespace startrail
