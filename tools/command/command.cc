#include "tools/command/command.h"

#include <iostream>
#include <utility>

#include "absl/strings/str_join.h"
#include "tools/analyzer/escape.h"
#include "tools/command/progress.h"

namespace startrail {
namespace {

thread_local HeldWarnings* held_warnings = nullptr;

}  // namespace

void Arguments::Add(const char* name, bool& flag, const char* help) {
  all_.push_back({name, OperationOption::kSwitch, "no", help, {}, "", &flag});
}

void Arguments::Add(const char* name, uint64_t& value, const char* help) {
  const std::string initial = value == UINT64_MAX ? "" : std::to_string(value);
  all_.push_back({name, OperationOption::kNumber, initial, help, {}, "N", &value});
}

void Arguments::Add(const char* name, std::string& value, const char* help) {
  all_.push_back({name, OperationOption::kText, value, help, {}, "TEXT", &value});
}

void Arguments::Add(const char* name, std::vector<std::string>& values, const char* help) {
  all_.push_back({name, OperationOption::kList, "", help, {}, "TEXT", &values});
}

void Arguments::AddRest(std::vector<std::string>& words, const char* help) {
  all_.push_back({"--", OperationOption::kList, "", help, {}, "COMMAND...", &words});
}

void Arguments::AddChoice(const char* name, std::string& value, std::vector<std::string> choices,
                          const char* help) {
  const std::string placeholder = absl::StrJoin(choices, "|");
  all_.push_back(
      {name, OperationOption::kChoice, value, help, std::move(choices), placeholder, &value});
}

std::vector<OperationOption> CommandEntry::arguments() const {
  Arguments declared;
  if (create != nullptr) create()->Declare(declared);
  return declared.all();
}

std::map<std::string, CommandEntry>& Commands() {
  static std::map<std::string, CommandEntry> commands;
  return commands;
}

HeldWarnings::HeldWarnings() : outer_(std::exchange(held_warnings, this)) {}

HeldWarnings::~HeldWarnings() { held_warnings = outer_; }

void Warn(std::string_view message) {
  if (held_warnings != nullptr) return held_warnings->messages.push_back(std::string(message));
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

int FailUsage(const absl::Status& status) { return FailUsage(std::string(status.message())); }

}  // namespace startrail
