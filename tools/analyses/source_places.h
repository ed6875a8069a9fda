// Where in the source an instruction comes from, by its class file's debug information.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tools/analyses/labels.h"
#include "tools/analyzer/model/profile.h"
#include "tools/analyzer/model/program.h"

namespace startrail {

// One for each instruction; 0 where the class file has none.
std::vector<uint32_t> LineNumbers(const ClassFile& file, const Code& code);

// a/b/C.java. If the class file names no source, it is guessed from the class's name.
std::string SourcePathOf(const ClassFile& file);

struct SourcePlace {
  Label method;  // without a name if no traced code ran there
  uint64_t offset = 0;
  std::string path = {};  // empty if the class file is not in the trace
  uint32_t line = 0;

  // C.java:12, or nothing
  std::string FileAndLine() const;
  bool operator<(const SourcePlace& other) const;
};

SourcePlace PlaceOf(const Program& program, Site site);

}  // namespace startrail
