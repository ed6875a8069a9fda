// The --thread and --under arguments. With --app, they choose a part of a run alike everywhere.
#pragma once

#include "tools/analyzer/model/run_part.h"
#include "tools/command/command.h"

namespace startrail {

inline void DeclarePart(Arguments& arguments, RunPart& part) {
  arguments.Add("--thread", part.threads,
                "Only the threads that ever have this name, or this id; a glob, may be repeated");
  arguments.Add("--under", part.under,
                "Only what runs while this method is on the stack, as name, a.b.C.name or "
                "a.b.C.name(I)V; a glob, may be repeated");
}

}  // namespace startrail
