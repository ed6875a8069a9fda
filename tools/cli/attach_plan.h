// What `attach` must do for a JVM that has other files or another network than the command.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "agent/sinks/output_options.h"
#include "tools/attach/jvm_folder.h"

namespace startrail {

// The agent option for a preset or a spec file. A file that the JVM cannot see goes into `folder`,
// with all that it uses.
absl::StatusOr<std::string> SpecOptionFor(const JvmProcess& jvm, const std::string& spec,
                                          JvmFolder& folder);

// Whether the command must open the trace's destination, and hand the JVM a descriptor.
absl::StatusOr<bool> MustOpenFor(const JvmProcess& jvm, const OutputOptions& output);

}  // namespace startrail
