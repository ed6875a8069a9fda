// startrail manual
#include <iostream>

#include "absl/strings/str_replace.h"
#include "tools/cli/examples.h"
#include "tools/command/command.h"

namespace startrail {
namespace {

constexpr std::string_view kOpening = ".TH STARTRAIL 1 \"\" \"Startrail " STARTRAIL_VERSION R"man("
.SH NAME
startrail \- record what a Java program does, and analyse the traces
.SH SYNOPSIS
.B startrail
.I COMMAND
.RI [ ARGUMENT ...]
.br
.B java
.BI \-agentpath: PATH /libstartrail.so= OPTIONS
.I Main
.SH DESCRIPTION
The agent records each bytecode, call, allocation, collection and lock of a Java program, and heap
dumps, on a stock HotSpot JVM.
.B startrail run
starts a program under it. The other commands turn traces into counts, metrics and pictures.
The agent's option
.B help
lists its options, presets and events.
.SH COMMANDS
)man";

constexpr std::string_view kClosing = R"man(.SH EXIT STATUS
.TP
0
Fine.
.TP
1
Failed: the input is no trace, lacks the events asked for, or the output cannot be written.
.TP
2
Wrong usage.
.TP
3
The trace is cut short or damaged. The result covers what could be read.
.PP
.B run
ends as its program did, and
.B diff
exits with 1 when a threshold is passed.
.SH SEE ALSO
The manual in
.IR share/doc/startrail ,
beside this program's
.I bin
folder.
)man";

// One line of text, whatever it starts with.
std::string Roff(const std::string& text) {
  return "\\&" + absl::StrReplaceAll(text, {{"\\", "\\e"}, {"-", "\\-"}, {"'", "\\(aq"}}) + "\n";
}

std::string Synopsis(const OperationOption& argument) {
  if (argument.name[0] != '-')
    return argument.name + (argument.kind == OperationOption::kList ? "..." : "");
  return absl::StrReplaceAll(argument.name, {{",", ", "}}) +
         (argument.placeholder.empty() ? "" : " " + argument.placeholder);
}

void Describe(const std::string& command, const CommandEntry& entry) {
  const std::vector<OperationOption> arguments = entry.arguments();
  std::string usage = "startrail " + command;
  for (const OperationOption& argument : arguments) {
    if (argument.name[0] != '-') usage += " " + Synopsis(argument);
  }
  std::cout << ".SS\n" << Roff(usage) << Roff(entry.summary + std::string("."));
  for (const OperationOption& argument : arguments) {
    std::cout << ".TP\n.B\n" << Roff(Synopsis(argument)) << Roff(argument.help);
  }
  for (const auto& [words, purpose] : ExamplesOf(command)) {
    std::cout << ".PP\n"
              << Roff(purpose + std::string(":")) << ".RS\n.EX\n"
              << Roff(std::string("startrail ") + words) << ".EE\n.RE\n";
  }
}

class ManualCommand : public Command {
  void Declare(Arguments& /*arguments*/) override {}

  int Run() override {
    std::cout << kOpening;
    for (const auto& [command, entry] : Commands()) {
      if (entry.create != nullptr) Describe(command, entry);
    }
    std::cout << kClosing;
    return kExitOk;
  }
};

const RegisterCommand<ManualCommand> kManual("manual", "Print the manual page, as roff");

}  // namespace
}  // namespace startrail
