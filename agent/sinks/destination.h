// Opens what out= names: a file, FIFO, device, descriptor or socket.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "agent/sinks/output_options.h"
#include "base/file_descriptor.h"

namespace startrail {

struct Destination {
  FileDescriptor descriptor;
  std::string name;
  std::string split_path = {};  // what the parts are named after, if the trace is split
  FileDescriptor mark = {};     // see inherited_stream.h
};

// Puts the process id for %p, the time for %t, and % for %%.
std::string ExpandPlaceholders(const std::string& pattern);

// Waits for a FIFO to have a reader. If another process is using the destination, or an earlier JVM
// of the same `run` has, the trace goes to a file with this process's id in its name.
absl::StatusOr<Destination> OpenDestination(const OutputOptions& options);

}  // namespace startrail
