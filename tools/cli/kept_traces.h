// What `run -o` says about the traces that its JVMs wrote.
#pragma once

#include <string>
#include <vector>

namespace startrail {

// Names them, unless there is just the one that `output` names, and says which patterns of the
// spec matched nothing. Gives the exit code.
int ReportKeptTraces(const std::vector<std::string>& traces, const std::string& output);

}  // namespace startrail
