// Parses the command line, and runs the command that it names.
#pragma once

namespace startrail {

// Returns the exit code.
int RunCommandLine(int argc, const char* const* argv);

}  // namespace startrail
