#include "tools/reports/command_operation.h"

#include <algorithm>
#include <iostream>
#include <map>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "tools/analyzer/pipeline.h"

namespace startrail {
namespace {

struct Registration {
  std::string summary;
  CommandOperation::Create create;
};

std::map<std::string, Registration>& Registrations() {
  static std::map<std::string, Registration> registrations;
  return registrations;
}

// Turns arguments into options, and then gives them the options' values. --min-share becomes
// min_share. The spaces are the pipeline's, and no option of one operation.
class OptionBinder final : public Arguments {
 public:
  void Add(const char* name, bool& flag, const char* help) override {
    Bind({NameOf(name), OperationOption::kChoice, "no", help, {"yes", "no"}},
         [&flag](const std::string& text) { flag = text == "yes"; });
  }
  void Add(const char* name, uint64_t& value, const char* help) override {
    const std::string initial = value == UINT64_MAX ? "" : absl::StrCat(value);
    // A count starts at 1, but here 0 stands for no limit.
    Bind({NameOf(name), OperationOption::kText, initial, help},
         [this, &value](const std::string& text) {
           OperationOption count{"", OperationOption::kCount, "", ""};
           if (text != "0") status_.Update(count.Set(text));
           value = static_cast<uint64_t>(count.number());
         });
  }
  void Add(const char* name, std::string& value, const char* help) override {
    Bind({NameOf(name), OperationOption::kText, value, help},
         [&value](const std::string& text) { value = text; });
  }
  void Add(const char* name, std::vector<std::string>& values, const char* help) override {
    if (NameOf(name) == "library" || NameOf(name) == "app") {
      (NameOf(name) == "app" ? app_ : library_) = &values;
      return;
    }
    Bind({NameOf(name), OperationOption::kText, "", help},
         [&values](const std::string& text) { values = absl::StrSplit(text, ','); });
  }
  void AddRest(std::vector<std::string>& /*words*/, const char* /*help*/) override {}
  void AddChoice(const char* name, std::string& value, std::vector<std::string> choices,
                 const char* help) override {
    if (NameOf(name) == "space") {
      space_ = &value;
      return;
    }
    Bind({NameOf(name), OperationOption::kChoice, value, help, std::move(choices)},
         [&value](const std::string& text) { value = text; });
  }

  const std::vector<OperationOption>& options() const { return options_; }

  // `given` is options(), with the user's values.
  absl::Status Assign(const Pipeline& pipeline, const std::vector<OperationOption>& given) {
    if (space_ != nullptr && pipeline.space) *space_ = SpaceName(*pipeline.space);
    if (app_ != nullptr) *app_ = pipeline.rule.app_prefixes;
    if (library_ != nullptr) *library_ = pipeline.rule.library_prefixes;
    for (size_t i = 0; i < given.size(); ++i) {
      if (!given[i].value.empty()) setters_[i](given[i].value);
    }
    return status_;
  }

 private:
  static std::string NameOf(std::string_view argument) {
    std::string name(argument.substr(argument.find("--") + 2));
    std::ranges::replace(name, '-', '_');
    return name;
  }

  void Bind(OperationOption option, std::function<void(const std::string&)> set) {
    options_.push_back(std::move(option));
    setters_.push_back(std::move(set));
  }

  std::vector<OperationOption> options_;
  std::vector<std::function<void(const std::string&)>> setters_;
  std::string* space_ = nullptr;
  std::vector<std::string>* app_ = nullptr;
  std::vector<std::string>* library_ = nullptr;
  absl::Status status_;
};

}  // namespace

Needs CommandOperation::needs() const {
  // Prepare refuses a trace, as it knows which other events would do as well.
  return {.profile = analysis_.with_profile(),
          .operations = analysis_.operations(),
          .optional_events = events()};
}

void CommandOperation::Register(std::string name, std::string summary, Create create) {
  Registrations()[std::move(name)] = {std::move(summary), std::move(create)};
}

void CommandOperation::AddAllToTree() {
  for (const auto& [name, registration] : Registrations()) {
    const auto configure = [&create = registration.create](
                               Assembly& assembly, const std::vector<OperationOption>& options) {
      std::unique_ptr<CommandOperation> operation = create(assembly.out());
      OptionBinder binder;
      operation->Declare(binder);
      operation->usage_ = binder.Assign(assembly.pipeline(), options);
      operation->usage_.Update(operation->Resolve());
      return operation;
    };
    OptionBinder binder;
    registration.create(std::cout)->Declare(binder);
    const RegisterOperation added({name, registration.summary, configure, binder.options()});
  }
}

}  // namespace startrail
