// An agent that has been loaded into a running JVM, and does what it is asked.
#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/statusor.h"
#include "proto/control/command_channel.h"
#include "tools/attach/jvm_process.h"

namespace startrail {

class AttachedAgent {
 public:
  using NoteHandler = std::function<void(std::string_view)>;

  static absl::StatusOr<AttachedAgent> Load(const JvmProcess& jvm, const std::string& library,
                                            NoteHandler on_note);

  // The trace goes to `output` if that is a descriptor, and otherwise where the options say.
  absl::Status Start(const std::string& options, int output) {
    return Ask(CommandMessageKind::kStart, options, output);
  }
  // SIGINT and SIGTERM end the wait, and not the process. False if the JVM has ended.
  bool Wait(std::chrono::nanoseconds duration);
  absl::Status Dump() { return Ask(CommandMessageKind::kDump); }
  absl::Status Stop() { return Ask(CommandMessageKind::kStop); }

 private:
  AttachedAgent(CommandChannel channel, NoteHandler on_note)
      : channel_(std::move(channel)), on_note_(std::move(on_note)) {}

  absl::Status Ask(CommandMessageKind kind, std::string_view text = {}, int descriptor = -1);

  CommandChannel channel_;
  NoteHandler on_note_;
};

}  // namespace startrail
