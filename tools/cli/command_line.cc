#include "tools/cli/command_line.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <iostream>
#include <map>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "spec/diagnostics.h"
#include "tools/cli/examples.h"
#include "tools/command/command.h"

namespace startrail {
namespace {

// CLI11 would read -1 as the largest number, and 010 as eight.
std::string NormalizeCount(std::string& text) {
  uint64_t count = 0;
  if (!absl::SimpleAtoi(text, &count)) return "'" + text + "' is not a whole number from 0 up";
  text = absl::StrCat(count);
  return "";
}

void Bind(const OperationOption& argument, CLI::App& app) {
  const std::string& name = argument.name;
  const auto add = [&](auto* variable) {
    const std::string bare = name[0] == '[' ? name.substr(1, name.size() - 2) : name;
    return app.add_option(bare, *variable, argument.help)
        ->required(name[0] != '-' && name[0] != '[');
  };
  if (bool* const* flag = std::get_if<bool*>(&argument.variable)) {
    app.add_flag(name, **flag, argument.help);
  } else if (uint64_t* const* count = std::get_if<uint64_t*>(&argument.variable)) {
    CLI::Option* option =
        add(*count)->type_name("N")->transform(CLI::Validator(NormalizeCount, ""));
    if (**count != 0 && **count != UINT64_MAX) option->capture_default_str();
  } else if (std::string* const* text = std::get_if<std::string*>(&argument.variable)) {
    CLI::Option* option = add(*text)->capture_default_str();
    if (!argument.choices.empty()) option->check(CLI::IsMember(argument.choices));
  } else {
    add(std::get<std::vector<std::string>*>(argument.variable))->allow_extra_args(name[0] != '-');
  }
}

// "flat" is as near to "report flat" as "flta" is.
std::string SuggestCommand(std::string_view typed) {
  std::vector<std::string_view> words;
  std::map<std::string, std::string> whole_names;
  for (const auto& [name, entry] : Commands()) {
    words.push_back(std::string_view(name).substr(name.find(' ') + 1));
    const auto [whole, added] = whole_names.try_emplace(Quote(words.back()), Quote(name));
    if (words.back() == name) whole->second = Quote(name);
  }
  const std::string suggestion = SuggestName(typed, words);
  return absl::StrReplaceAll(suggestion, whole_names) +
         (suggestion.ends_with('?') ? " See startrail --help" : "; see startrail --help");
}

// For the first word that looks like an option, and is none of the command's.
std::string SuggestOption(const CLI::App& command) {
  std::vector<std::string> names;
  for (const CLI::Option* option : command.get_options()) {
    for (const std::string& name : option->get_lnames()) names.push_back("--" + name);
  }
  for (const std::string& word : command.remaining()) {
    if (!word.starts_with("--")) continue;
    const std::string suggestion = SuggestName(
        word.substr(0, word.find('=')), std::vector<std::string_view>(names.begin(), names.end()));
    return suggestion.ends_with('?') ? suggestion + " See" : "; see";
  }
  return "; see";
}

// The first word, or the first two if that names a group. Empty, with a message, if there is none.
std::string FindCommand(int argc, const char* const* argv) {
  std::string name = argv[1];
  const auto entry = Commands().find(name);
  if (entry == Commands().end()) {
    Warn("there is no command " + Quote(name) + SuggestCommand(name));
    return "";
  }
  if (entry->second.create != nullptr) return name;
  const std::string member = argc < 3 ? "" : argv[2];
  if (member == "-h" || member == "--help") return name;
  if (Commands().contains(name + " " + member)) return name + " " + member;
  std::vector<std::string> members;
  for (const auto& [other, unused] : Commands()) {
    if (other.starts_with(name + " ")) members.push_back(other.substr(name.size() + 1));
  }
  const std::string suggestion =
      SuggestName(member, std::vector<std::string_view>(members.begin(), members.end()));
  Warn(absl::StrCat("the word after ", name, " is one of ", absl::StrJoin(members, ", "),
                    member.empty() ? "" : ", not " + Quote(member),
                    suggestion.ends_with('?') ? suggestion : ""));
  return "";
}

}  // namespace

int RunCommandLine(int argc, const char* const* argv) {
  CLI::App app("Records what a Java program does, and analyses the traces.", "startrail");
  app.set_version_flag("--version", "startrail " STARTRAIL_VERSION);
  app.require_subcommand(1);
  app.footer(ExamplesText(""));
  std::string name;
  if (argc >= 2 && argv[1][0] != '-') {
    name = FindCommand(argc, argv);
    if (name.empty()) return kExitUsage;
  }
  std::unique_ptr<Command> chosen;
  const CLI::App* chosen_app = &app;
  bool lacks_mark = false;
  for (const auto& [words, entry] : Commands()) {
    const size_t space = words.find(' ');
    CLI::App* parent = space == words.npos ? &app : app.get_subcommand(words.substr(0, space));
    CLI::App* command = parent->add_subcommand(words.substr(space + 1), entry.summary);
    command->footer(ExamplesText(words));
    if (words != name || entry.create == nullptr) continue;
    Arguments arguments;
    (chosen = entry.create())->Declare(arguments);
    chosen_app = command;
    for (const OperationOption& argument : arguments.all()) {
      if (argument.name != "--") {
        Bind(argument, *command);
        continue;
      }
      command->footer(absl::StrCat("After --: ", argument.help, "\n\n", command->get_footer()));
      // Kept from CLI11, which would take a word such as "[a,b]" for a list.
      const char* const* mark = std::find(argv, argv + argc, std::string_view("--"));
      lacks_mark = mark == argv + argc;
      if (!lacks_mark)
        std::get<std::vector<std::string>*>(argument.variable)->assign(mark + 1, argv + argc);
      argc = static_cast<int>(mark - argv);
    }
  }
  if (argc < 2) {
    std::cerr << app.help();
    return kExitUsage;
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help_or_version) {
    return app.exit(help_or_version);
  } catch (const CLI::ParseError& error) {
    const std::vector<std::string> extras = chosen_app->remaining();
    if (lacks_mark &&
        std::ranges::any_of(extras, [](const auto& word) { return word[0] != '-'; })) {
      return FailUsage("the command goes after --, as in: startrail " + name + " -- java Main");
    }
    return FailUsage(absl::StrCat(error.what(), SuggestOption(*chosen_app), " startrail ",
                                  name.empty() ? "" : name + " ", "--help"));
  }
  return chosen ? chosen->Run() : FailUsage("the command comes first; see startrail --help");
}

}  // namespace startrail
