// Keeps blocks of bytes, compressed, in a nameless file in TMPDIR, to be read in any order.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "base/file_descriptor.h"

namespace startrail::viewer {

// One thread may append, while any read what was appended before.
class BlockFile {
 public:
  struct Place {
    uint64_t offset = 0;
    uint32_t stored_bytes = 0;
    uint32_t bytes = 0;
  };

  // A block has less than 4 GB.
  absl::StatusOr<Place> Append(std::string_view block);
  absl::StatusOr<std::string> Read(const Place& place) const;

 private:
  FileDescriptor file_;
  uint64_t end_ = 0;
};

}  // namespace startrail::viewer
