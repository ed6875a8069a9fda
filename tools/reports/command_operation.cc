#include "tools/reports/command_operation.h"

#include <algorithm>
#include <iostream>
#include <map>
#include <utility>

#include "tools/analyzer/pipeline.h"
#include "tools/command/space_arguments.h"

namespace startrail {
namespace {

struct Registration {
  std::string summary;
  CommandOperation::Create create;
  bool needs_graph = false;
};

std::map<std::string, Registration>& Registrations() {
  static std::map<std::string, Registration> registrations;
  return registrations;
}

// The operation's arguments under the names of options: --min-share becomes min_share. The spaces
// are the pipeline's, and no option of one operation.
std::vector<OperationOption> OptionsOf(CommandOperation& operation, const Pipeline* pipeline) {
  Arguments arguments;
  operation.Declare(arguments);
  std::vector<OperationOption> options;
  for (OperationOption option : arguments.all()) {
    option.name.erase(0, option.name.find("--") + 2);
    std::ranges::replace(option.name, '-', '_');
    if (option.kind == OperationOption::kSwitch) option.choices = {"yes", "no"};
    const bool is_rule = option.name == "app" || option.name == "library";
    if (option.name != "space" && !is_rule) {
      options.push_back(std::move(option));
    } else if (pipeline != nullptr && is_rule) {
      *std::get<std::vector<std::string>*>(option.variable) =
          option.name == "app" ? pipeline->rule.app_prefixes : pipeline->rule.library_prefixes;
    } else if (pipeline != nullptr && pipeline->space) {
      *std::get<std::string*>(option.variable) = SpaceName(*pipeline->space);
    }
  }
  return options;
}

class OperationCommand : public Command {
 public:
  explicit OperationCommand(std::unique_ptr<CommandOperation> work) : work_(std::move(work)) {}

  void Declare(Arguments& arguments) override {
    trace_.Declare(arguments);
    work_->Declare(arguments);
    DeclarePart(arguments, part_);
  }

  int Run() override {
    if (const absl::Status status = work_->Resolve(); !status.ok()) return FailUsage(status);
    if (const int code = work_->Open(trace_.name()); code != kExitOk) return code;
    if (const int code = work_->Rehearse(trace_, part_); code != kExitOk) return code;
    const absl::StatusOr<std::unique_ptr<TraceReader>> reader = trace_.Open();
    if (!reader.ok()) return FailToOpen(reader.status());
    if (const int code = work_->Prepare((*reader)->header().schema); code != kExitOk) return code;
    const int code = ReplayAndWarn(**reader, {work_.get()}, {.part = part_});
    return code == kExitFailed ? code : work_->Close(code);
  }

 private:
  std::unique_ptr<CommandOperation> work_;
  TraceArgument trace_;
  RunPart part_;
};

}  // namespace

Needs CommandOperation::needs() const {
  Needs needs = Analysis::needs();
  // Prepare refuses a trace, as it knows which other events would do as well.
  needs.optional_events = events();
  return needs;
}

void CommandOperation::Register(const std::string& group, const std::string& name,
                                const char* summary, const Create& create, bool needs_graph) {
  const auto command = [create] { return std::make_unique<OperationCommand>(create(std::cout)); };
  Commands()[group + " " + name] = {summary, command};
  Registrations()[group + "s." + name] = {summary, create, needs_graph};
}

void CommandOperation::AddAllToTree() {
  for (const auto& [name, registration] : Registrations()) {
    const auto configure = [&create = registration.create](
                               Assembly& assembly, const std::vector<OperationOption>& options) {
      std::unique_ptr<CommandOperation> operation = create(assembly.out());
      for (OperationOption& own : OptionsOf(*operation, &assembly.pipeline())) {
        const std::string& given = FindOption(options, own.name).value;
        if (!given.empty()) operation->usage_.Update(own.Set(given));
      }
      operation->usage_.Update(operation->Resolve());
      return operation;
    };
    std::vector<OperationOption> options = OptionsOf(*registration.create(std::cout), nullptr);
    for (OperationOption& option : options) option.variable = {};  // their operation is gone
    const RegisterOperation added({.name = name,
                                   .summary = registration.summary,
                                   .create = configure,
                                   .options = options,
                                   .needs_graph = registration.needs_graph});
  }
}

}  // namespace startrail
