// Gives a dump ids from which readers of HPROF work out the right sizes.
//
// HPROF has no sizes, and readers take its ids for addresses. Eclipse MAT concludes that references
// have 4 bytes if an array of them starts within the 16 + 8 * length bytes of the one before it in
// the file. It takes the greatest common divisor of the gaps between ids for the alignment.
#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "tools/heap/dump.h"

namespace startrail {

// The dump itself if its ids lead to the right answers, as under the JVM's default layout.
// Otherwise the same objects, at made-up addresses side by side, for 22 bytes an object.
absl::StatusOr<std::unique_ptr<Dump>> WithIdsForHprof(std::unique_ptr<Dump> dump);

}  // namespace startrail
