// startrail ctl: opens and closes the window of a running JVM.
#include <iostream>
#include <map>
#include <string>

#include "tools/analyzer/escape.h"
#include "tools/attach/jvm_process.h"
#include "tools/command/command.h"

namespace startrail {
namespace {

class Ctl : public Command {
  void Declare(Arguments& arguments) override {
    arguments.Add("PID", pid_, "The process id of a JVM whose window is manual");
    arguments.AddChoice("ACTION", action_, {"start", "stop", "dump", "status"},
                        "Open or close the window, dump the heap into the trace, or only ask");
  }

  int Run() override {
    using enum CommandMessageKind;
    const absl::StatusOr<JvmProcess> jvm = JvmProcess::Find(pid_);
    if (!jvm.ok()) return Fail(jvm.status());
    const absl::StatusOr<CommandChannel> channel = jvm->ConnectToWindow();
    if (!channel.ok()) return Fail(channel.status());
    const std::map<std::string, CommandMessageKind> requests = {
        {"start", kStart}, {"stop", kStop}, {"dump", kDump}, {"status", kStatus}};
    channel->Send(requests.at(action_));
    const std::optional<CommandMessage> answer = channel->Receive();
    if (!answer) return Fail(absl::UnavailableError("the JVM ended before it answered"));
    if (answer->kind != kDone) return Fail(absl::UnavailableError(answer->text));
    std::cout << EscapeText(answer->text) << '\n';
    return kExitOk;
  }

  uint64_t pid_ = 0;
  std::string action_;
};

const RegisterCommand<Ctl> kCtl("ctl", "Switch the tracing of a running JVM on and off");

}  // namespace
}  // namespace startrail
