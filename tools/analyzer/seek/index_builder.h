// Builds the index of a trace in one pass.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "base/temporary_file.h"
#include "tools/analyzer/seek/sections.h"

namespace startrail {

struct IndexWithArchive {
  SeekIndex index;
  std::shared_ptr<TemporaryFile> archive_file;
};

// The reader must be at its start. Fails if the trace has no call stacks.
absl::StatusOr<IndexWithArchive> BuildIndex(TraceReader& reader, SectionSize size = {});

// The index and those who replay its sections must agree on these two.

// The time in a Clock record, which is that of the thread's next entry or exit.
std::optional<uint64_t> ClockOf(const Record& record);
// A chunk's earliest clock reading. Nothing if it has no flow, and so leaves the stack as it is.
std::optional<uint64_t> FirstTimeOf(const Chunk& chunk);

}  // namespace startrail
