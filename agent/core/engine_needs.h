// Which of the agent's costly parts a spec calls for.
#pragma once

#include <array>
#include <string_view>

#include "spec/spec.h"

namespace startrail {

// The class that probes call. It is no part of the program, so no trace or dump shows it.
inline constexpr std::string_view kProbesClassSignature = "Ljava/lang/StartrailProbes;";

// The fields of ClassLoad that come from the class file.
inline constexpr std::array kClassFileFields = {"source_name", "num_interfaces",     "num_methods",
                                                "methods",     "num_static_fields",  "statics",
                                                "instances",   "num_instance_fields"};

// Whether any event comes from watching the code run.
bool NeedsEngine(const Spec& spec);
// Whether the agent must see class files, which turns class-data sharing off.
bool NeedsClassFiles(const Spec& spec);
// Whether events look up the ids of objects so seldom that new objects need no tag until then.
bool CanDeferTags(const Spec& spec);

}  // namespace startrail
