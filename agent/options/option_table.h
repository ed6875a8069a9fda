// Every agent option: its name, its line of help, and what it sets.
#pragma once

#include <vector>

#include "agent/options/options.h"
#include "spec/option.h"

namespace startrail {

// The table sets `options`. An option without a variable has a syntax of its own, which options.cc
// reads.
std::vector<OperationOption> OptionTable(AgentOptions& options);

}  // namespace startrail
