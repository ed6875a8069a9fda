// Takes a path for a new trace: replaces an old trace there, but never a live one or another file.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "base/file_descriptor.h"

namespace startrail {

// Returns the empty file, or the first part if `split`, for its owner only and locked for as long
// as it is open. AlreadyExists means that a live process is writing a trace at the path.
absl::StatusOr<FileDescriptor> ClaimTraceFile(const std::string& path, bool split);

// A later part, likewise. Fails if the name is taken.
absl::StatusOr<FileDescriptor> CreatePart(const std::string& path);

// Locks a file or FIFO as being written. False if someone else has.
bool LockForWriting(const FileDescriptor& file);
// Likewise for an inherited descriptor, whose flock would be shared with all who inherit it. Any
// number of processes may write to a device.
bool LockInherited(int descriptor);

}  // namespace startrail
