// The file names of a split trace: run.trail has the parts run.0001.trail, run.0002.trail, ...
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

namespace startrail {

// Puts `insert` before the extension of the file name, or at its end if it has none.
std::string InsertBeforeExtension(const std::string& path, const std::string& insert);

std::string PartPath(const std::string& trace_path, uint64_t part);

struct PartName {
  std::string trace_path;
  uint64_t part = 0;
};

// The inverse of PartPath.
std::optional<PartName> ParsePartPath(const std::string& path);

// Where a chain of symbolic links ends, whether or not there is a file. Parts lie beside that.
std::string FollowLinks(std::string path);

// The files that are named like parts of the trace, by number.
std::map<uint64_t, std::string> ListParts(const std::string& trace_path);

}  // namespace startrail
