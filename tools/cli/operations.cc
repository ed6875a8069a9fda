// startrail operations
#include <algorithm>
#include <iostream>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "tools/analyzer/escape.h"
#include "tools/cli/metrics_arguments.h"
#include "tools/command/command.h"

namespace startrail {
namespace {

class OperationsCommand : public Command {
  void Declare(Arguments& arguments) override {
    arguments.Add("[GLOB]", globs_, "Only these operations or packs, with what each needs");
    DeclarePipeline(arguments, switches_);
  }

  int Run() override {
    Pipeline pipeline;
    if (const absl::Status status = switches_.Apply(pipeline); !status.ok())
      return FailUsage(status);
    const auto types = pipeline.MatchAll(globs_.empty() ? std::vector<std::string>{"*"} : globs_);
    if (!types.ok()) return FailUsage(types.status());
    Assembly assembly(pipeline, std::cout);
    for (const OperationType* type : *types) Write(*type, assembly);
    return kExitOk;
  }

  void Write(const OperationType& type, Assembly& assembly) {
    // A metric's kind stays with its name.
    std::vector<std::string> packs =
        absl::StrSplit(type.name, absl::MaxSplits('.', type.metric != nullptr ? 2 : -1));
    const std::string name = packs.back();
    packs.pop_back();
    for (auto pack = std::ranges::mismatch(packs, open_packs_).in1; pack != packs.end(); ++pack) {
      std::cout << std::string(2 * (pack - packs.begin()), ' ') << *pack << '\n';
    }
    open_packs_ = packs;

    const std::string indent(2 * packs.size(), ' ');
    std::cout << absl::StrFormat("%-36s %-3s  %s\n", indent + name, type.on ? "on" : "off",
                                 type.summary);
    const auto detail = [](const std::string& text) {
      std::cout << absl::StrFormat("%43s%s\n", "", text);
    };
    for (const OperationOption& option : type.options) {
      const std::string choices = absl::StrJoin(option.choices, ", ");
      detail(option.name + "=" + EscapeText(option.value) + "  (" + option.help +
             (choices.empty() ? "" : ": " + choices) + ")");
    }
    if (globs_.empty()) return;
    if (!type.uses.empty()) detail("uses " + absl::StrJoin(type.uses, ", "));
    const std::string spec = SpecFor(assembly.EventsFor(type));
    for (const auto& line : absl::StrSplit(spec, '\n', absl::SkipEmpty())) {
      detail("needs " + std::string(line));
    }
  }

  std::vector<std::string> globs_;
  PipelineChoices switches_;
  std::vector<std::string> open_packs_;
};

const RegisterCommand<OperationsCommand> kOperationsCommand(
    "operations", "List the tree of packs and operations");

}  // namespace
}  // namespace startrail
