// Reads what a command prints.
#pragma once

#include <string>
#include <vector>

#include "tests/end_to_end/harness/process.h"

namespace startrail {

// The stdout of a command that must succeed.
std::string OutputOf(const Argv& command);

// The named columns of each row that a startrail command gives as TSV, joined by spaces.
std::vector<std::string> Columns(Argv arguments, const std::vector<std::string>& columns);

}  // namespace startrail
