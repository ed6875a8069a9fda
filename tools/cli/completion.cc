// startrail completion
#include <iostream>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "spec/presets.h"
#include "tools/command/command.h"

namespace startrail {
namespace {

// Where it offers nothing, bash offers files.
constexpr std::string_view kCompletionScript = R"sh(_startrail() {
  local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} command='' offers=''
  COMPREPLY=()
  [[ " ${COMP_WORDS[*]:0:COMP_CWORD} " != *' -- '* ]] || return 0
  ((COMP_CWORD < 2)) || command=${COMP_WORDS[1]}
  if ((COMP_CWORD > 2)) && [[ -n ${_startrail_words["$command/"]:-} ]]; then
    command+=" ${COMP_WORDS[2]}"
  fi
  if [[ $word == -* ]]; then
    offers="--help ${_startrail_words["$command/-"]:-}"
  else
    offers=${_startrail_words["$command/"]:-${_startrail_words["$command/$before"]:-}}
  fi
  mapfile -t COMPREPLY < <(compgen -W "$offers" -- "$word")
}
complete -o default -F _startrail startrail
)sh";

// By "COMMAND/" for the commands in a group, "COMMAND/-" for options, and "COMMAND/OPTION" for
// values.
std::map<std::string, std::vector<std::string>> Offers() {
  std::map<std::string, std::vector<std::string>> offers = {{"/-", {"--version"}}};
  for (const auto& [command, entry] : Commands()) {
    const size_t space = command.find(' ');
    offers[(space == std::string::npos ? "" : command.substr(0, space)) + "/"].push_back(
        command.substr(space + 1));
    for (OperationOption& argument : entry.arguments()) {
      if (argument.name[0] != '-') continue;
      if (argument.name == "--spec") {
        for (const Preset& preset : Presets()) argument.choices.emplace_back(preset.name);
      }
      for (const absl::string_view name : absl::StrSplit(argument.name, ',')) {
        offers[command + "/-"].emplace_back(name);
        if (!argument.choices.empty()) offers[absl::StrCat(command, "/", name)] = argument.choices;
      }
    }
  }
  return offers;
}

class CompletionCommand : public Command {
  void Declare(Arguments& /*arguments*/) override {}

  int Run() override {
    std::cout << "# Completes the words of startrail in bash.\ndeclare -gA _startrail_words=(\n";
    for (const auto& [key, words] : Offers()) {
      std::cout << "  ['" << key << "']='" << absl::StrJoin(words, " ") << "'\n";
    }
    std::cout << ")\n" << kCompletionScript;
    return kExitOk;
  }
};

const RegisterCommand<CompletionCommand> kCompletion("completion",
                                                     "Print a script that completes words in bash");

}  // namespace
}  // namespace startrail
