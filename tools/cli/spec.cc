// startrail spec
#include "spec/spec.h"

#include <iostream>

#include "tools/cli/command.h"

namespace startrail {
namespace {

class SpecCommand : public Command {
  void Declare(Arguments& arguments) override {
    arguments.Add("SPEC", spec_, "A preset or a spec file");
  }

  int Run() override {
    const absl::StatusOr<Spec> spec = LoadSpec(spec_);
    // Without our name in front, so that editors find the file:line:column. It is escaped already.
    if (!spec.ok()) {
      std::cerr << spec.status().message() << '\n';
      return kExitFailed;
    }
    if (!spec->warning.empty()) Warn(spec->warning);
    std::cout << spec->Expand();
    return kExitOk;
  }

  std::string spec_;
};

const RegisterCommand<SpecCommand> kCommand("spec", "Check a spec, and print it expanded");

}  // namespace
}  // namespace startrail
