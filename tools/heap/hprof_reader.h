// Opens an HPROF file, as jcmd, jmap and -XX:+HeapDumpOnOutOfMemoryError write it, as a Dump.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tools/heap/dump.h"

namespace startrail {

// Whether `path` is a regular file that starts as HPROF does, gzipped or not.
bool IsHprofFile(const std::string& path);

// The dump gives references but no values. HPROF has no object sizes, so they are worked out from
// the fields. A cut or damaged file gives what comes before the fault, and adds to `problems`.
absl::StatusOr<std::unique_ptr<Dump>> OpenHprof(const std::string& path,
                                                std::vector<std::string>& problems);

}  // namespace startrail
