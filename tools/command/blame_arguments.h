// --blame and --source-path, for the tables of lines and sites.
#pragma once

#include <string>
#include <vector>

#include "tools/command/command.h"

namespace startrail {

inline void DeclareSourcePath(Arguments& arguments, std::vector<std::string>& source_path) {
  arguments.Add("--source-path", source_path,
                "Show each line's text from these folders and jars, joined by colons; may be "
                "repeated");
}

struct BlameArguments {
  void Declare(Arguments& arguments) {
    arguments.AddChoice("--blame", blame, {"self", "app"},
                        "With app, charge the library's work to your line that asked for it");
    DeclareSourcePath(arguments, source_path);
  }
  bool blames_app() const { return blame == "app"; }

  std::string blame = "self";
  std::vector<std::string> source_path;
};

}  // namespace startrail
