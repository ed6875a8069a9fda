// Writes a gate's verdict for a terminal, a pull request, a CI server or a script.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tools/gate/verdict.h"

namespace startrail {

inline const std::vector<std::string> kVerdictFormats = {"text", "markdown", "junit",
                                                         "tsv",  "csv",      "jsonl"};

// The first two formats leave out the rows that have not changed.
std::string FormatVerdict(const GateVerdict& verdict, const std::string& format, uint64_t limit);

}  // namespace startrail
