// startrail ctl: opens and closes the window of a running JVM, and fetches its trace.
#include <sys/sendfile.h>
#include <sys/stat.h>

#include <iostream>
#include <map>
#include <string>
#include <vector>

#include "agent/sinks/trace_file.h"
#include "tools/analyzer/escape.h"
#include "tools/attach/jvm_process.h"
#include "tools/command/command.h"

namespace startrail {
namespace {

// Keeps the descriptors that come ahead of the answer.
absl::StatusOr<std::string> AskAgent(const JvmProcess& jvm, CommandMessageKind request,
                                     std::vector<FileDescriptor>& files) {
  const absl::StatusOr<CommandChannel> channel = jvm.ConnectToWindow();
  if (!channel.ok()) return channel.status();
  channel->Send(request);
  while (std::optional<CommandMessage> answer = channel->Receive()) {
    if (answer->kind == CommandMessageKind::kDone) return answer->text;
    if (answer->kind != CommandMessageKind::kNote) return absl::UnavailableError(answer->text);
    if (!answer->descriptor.valid())
      return absl::ResourceExhaustedError("the trace has more parts than may be open at once");
    files.push_back(std::move(answer->descriptor));
  }
  return absl::UnavailableError("the JVM ended before it answered");
}

// The parts of a split trace become one file.
absl::Status CopyTrace(const std::vector<FileDescriptor>& files, const std::string& path) {
  std::vector<off_t> sizes;
  struct stat target {};
  const bool exists = stat(path.c_str(), &target) == 0;
  for (const FileDescriptor& file : files) {
    struct stat source {};
    if (fstat(file.get(), &source) != 0) return SystemError("cannot read the trace");
    if (exists && source.st_dev == target.st_dev && source.st_ino == target.st_ino)
      return absl::AlreadyExistsError(path + " is the JVM's own trace, and needs no copy");
    sizes.push_back(source.st_size);
  }
  const absl::StatusOr<FileDescriptor> copy = ClaimTraceFile(path, /*split=*/false);
  if (!copy.ok()) return copy.status();
  for (size_t i = 0; i < files.size(); ++i) {
    for (off_t done = 0; done < sizes[i];) {
      if (sendfile(copy->get(), files[i].get(), &done, sizes[i] - done) <= 0)
        return SystemError("cannot copy the trace to " + path);
    }
  }
  return absl::OkStatus();
}

class Ctl : public Command {
  void Declare(Arguments& arguments) override {
    arguments.Add("PID", pid_, "The process id of a JVM whose window is manual");
    arguments.AddChoice(
        "ACTION", action_, {"start", "stop", "dump", "status", "finish"},
        "Open or close the window, dump the heap into the trace, only ask, or end the trace");
    arguments.Add("-o,--output", output_,
                  "Then copy the trace to this file, as out of a container");
  }

  int Run() override {
    using enum CommandMessageKind;
    const absl::StatusOr<JvmProcess> jvm = JvmProcess::Find(pid_);
    if (!jvm.ok()) return Fail(jvm.status());
    const std::map<std::string, CommandMessageKind> requests = {
        {"start", kStart}, {"stop", kStop}, {"dump", kDump}, {"status", kStatus}, {"finish", kEnd}};
    std::vector<FileDescriptor> files;
    const absl::StatusOr<std::string> answer = AskAgent(*jvm, requests.at(action_), files);
    if (!answer.ok()) return Fail(answer.status());
    std::cout << EscapeText(*answer) << std::endl;
    if (output_.empty()) {
      if (!jvm->SharesFiles() && action_ != "start")
        Warn("that is a path in the JVM's container; -o FILE brings the trace here");
      return kExitOk;
    }
    absl::Status status = AskAgent(*jvm, kFetch, files).status();
    if (status.ok()) status = CopyTrace(files, output_);
    if (!status.ok()) return Fail(status);
    if (!answer->starts_with(kTraceHasEnded))
      Warn("the trace goes on, so the copy lacks its end; `finish` gives a whole one");
    return kExitOk;
  }

  uint64_t pid_ = 0;
  std::string action_;
  std::string output_;
};

const RegisterCommand<Ctl> kCtl("ctl", "Switch the tracing of a running JVM on and off");

}  // namespace
}  // namespace startrail
