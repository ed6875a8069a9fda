// Turns a TRACE argument into the files or the stream to read.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "base/file_descriptor.h"
#include "base/input_buffer.h"
#include "proto/trace_reader.h"

namespace startrail {

struct TraceInput {
  struct Source {
    std::string name;
    FileDescriptor descriptor = {};  // if not valid, `name` is a path to open when its turn comes
    uint64_t file = 0;               // as in ReadPosition
    InputOptions options = {};
    uint64_t skipped = 0;  // as for PacketReader
  };

  std::vector<Source> sources;
  std::string split_path;  // what the parts are named after; empty if they are not files
  bool by_path = false;    // the sources' names are their paths
};

absl::StatusOr<TraceInput> OpenTraceInput(std::string_view trace, const ReadOptions& options);

// What the start of a regular file says about it.
struct FileIdentity {
  bool is_trace = false;             // whole, cut or damaged; an empty file is one that was cut
  std::optional<uint64_t> trace_id;  // if its header is sound
  uint64_t part = 0;
};

FileIdentity IdentifyFile(const std::string& path);

}  // namespace startrail
