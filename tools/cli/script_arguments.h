// The options of the commands that run heap scripts.
#pragma once

#include "tools/command/command.h"
#include "tools/heap_viewer/script_manager.h"

namespace startrail {

inline void DeclareScriptSettings(Arguments& arguments, viewer::ScriptSettings& settings) {
  arguments.Add("--python", settings.python,
                "The interpreter for scripts; by default $STARTRAIL_PYTHON, or else python3");
  arguments.Add("--script-timeout", settings.limit_seconds,
                "The seconds that a script may take for one event; 0 for no limit");
}

}  // namespace startrail
