// A command of `startrail`. Each is one file in this folder, and registers itself:
//
//   class Greet : public Command {
//     void Declare(Arguments& arguments) override { arguments.Add("NAME", name_, "Whom"); }
//     int Run() override { std::cout << name_ << '\n'; return kExitOk; }
//     std::string name_;
//   };
//   const RegisterCommand<Greet> kGreet("greet", "Say hello");
//
// It also needs a line in examples.cc.
// Results go to std::cout, whose failures main() reports. Stop early once it has failed.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "spec/option.h"

namespace startrail {

inline constexpr int kExitOk = 0;
inline constexpr int kExitFailed = 1;
inline constexpr int kExitUsage = 2;
inline constexpr int kExitDamaged = 3;  // the result covers what could be read

// Binds arguments to variables, whose values beforehand are the defaults. `name` is "--limit" or
// "-o,--output" for an option, "TRACE" for a required positional and "[TRACE]" for an optional one.
class Arguments {
 public:
  void Add(const char* name, bool& flag, const char* help);
  void Add(const char* name, uint64_t& value, const char* help);
  void Add(const char* name, std::string& value, const char* help);
  // An option that may be repeated, or a last positional that takes all the remaining words.
  void Add(const char* name, std::vector<std::string>& values, const char* help);
  // Whatever follows "--", untouched. Its name is "--".
  void AddRest(std::vector<std::string>& words, const char* help);
  void AddChoice(const char* name, std::string& value, std::vector<std::string> choices,
                 const char* help);

  const std::vector<OperationOption>& all() const { return all_; }

 private:
  std::vector<OperationOption> all_;
};

class Command {
 public:
  virtual ~Command() = default;

  virtual void Declare(Arguments& arguments) = 0;
  // Returns the exit code.
  virtual int Run() = 0;
};

struct CommandEntry {
  const char* summary;
  std::function<std::unique_ptr<Command>()> create;  // null for a group

  // To describe the command with, as the variables are gone.
  std::vector<OperationOption> arguments() const;
};

std::map<std::string, CommandEntry>& Commands();

template <typename T>
struct RegisterCommand {
  RegisterCommand(const char* name, const char* summary) noexcept {
    Commands()[name] = {summary, [] { return std::make_unique<T>(); }};
  }
};

// Commands with names such as "export dot" belong to the group "export".
struct RegisterCommandGroup {
  RegisterCommandGroup(const char* name, const char* summary) noexcept {
    Commands()[name] = {summary, nullptr};
  }
};

// While it lives, what this thread would warn of is kept back.
class HeldWarnings {
 public:
  HeldWarnings();
  HeldWarnings(const HeldWarnings&) = delete;
  HeldWarnings& operator=(const HeldWarnings&) = delete;
  ~HeldWarnings();

  std::vector<std::string> messages;

 private:
  HeldWarnings* outer_;
};

// Each prints one line on stderr, with control characters escaped.
void Warn(std::string_view message);
int Fail(const absl::Status& status);     // returns kExitFailed
int FailUsage(std::string_view message);  // returns kExitUsage
int FailUsage(const absl::Status& status);

}  // namespace startrail
