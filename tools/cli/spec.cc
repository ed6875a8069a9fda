// startrail spec
#include "spec/spec.h"

#include <iostream>

#include "tools/analyzer/pipeline.h"
#include "tools/command/command.h"

namespace startrail {
namespace {

class SpecCommand : public Command {
  void Declare(Arguments& arguments) override {
    arguments.Add("[SPEC]", words_, "A preset or a spec file; with --for, operations or packs");
    arguments.Add("--for", for_operations_,
                  "Print the smallest spec that serves these operations; see startrail operations");
    arguments.Add("--set", settings_,
                  "With --for, set an option of theirs, as GLOB.OPTION=VALUE; may be repeated");
  }

  int Run() override {
    if (for_operations_) return PrintSpecForOperations();
    if (!settings_.empty()) return FailUsage("--set goes with --for");
    if (words_.size() != 1) return FailUsage("give one SPEC; see startrail spec --help");
    const absl::StatusOr<Spec> spec = LoadSpec(words_[0]);
    // Without our name in front, so that editors find the file:line:column. It is escaped already.
    if (!spec.ok()) {
      std::cerr << spec.status().message() << '\n';
      return kExitFailed;
    }
    if (!spec->warning.empty()) Warn(spec->warning);
    std::cout << spec->Expand();
    return kExitOk;
  }

  int PrintSpecForOperations() const {
    if (words_.empty())
      return FailUsage("--for takes operations or packs; see startrail operations");
    Pipeline pipeline;
    for (const std::string& setting : settings_) {
      const absl::Status status = pipeline.Set(setting);
      if (!status.ok()) return FailUsage(status);
    }
    Assembly assembly(pipeline, std::cout);
    std::vector<Need> needs;
    for (const std::string& glob : words_) {
      const absl::StatusOr<std::vector<const OperationType*>> types = pipeline.MatchAsked(glob);
      if (!types.ok()) return FailUsage(types.status());
      for (const OperationType* type : *types) {
        const std::vector<Need> events = assembly.EventsFor(*type);
        needs.insert(needs.end(), events.begin(), events.end());
      }
    }
    std::cout << (needs.empty() ? "# These operations work on any trace.\n" : SpecFor(needs));
    return kExitOk;
  }

  std::vector<std::string> words_;
  std::vector<std::string> settings_;
  bool for_operations_ = false;
};

const RegisterCommand<SpecCommand> kSpecCommand("spec", "Check a spec, and print it expanded");

}  // namespace
}  // namespace startrail
