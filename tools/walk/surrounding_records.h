// The lines that `print` gives before and after one moment, on its thread.
#pragma once

#include <cstdint>
#include <ostream>

#include "tools/analyzer/operations/record_filter.h"
#include "tools/analyzer/operations/record_format.h"
#include "tools/analyzer/seek/cursor.h"

namespace startrail {

// The first line from the moment on stands between the two, and counts as neither.
void PrintAround(const Cursor& cursor, uint64_t before, uint64_t after, const PrintFilter& filter,
                 RecordFormat format, std::ostream& out);

}  // namespace startrail
