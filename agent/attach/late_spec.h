// Cuts a spec down to what an agent can record in a JVM that is already running.
#pragma once

#include <string>
#include <vector>

#include "spec/spec.h"

namespace startrail {

// Returns the names of what it took out.
std::vector<std::string> KeepWhatComesLate(Spec& spec);

}  // namespace startrail
