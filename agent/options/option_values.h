// Parses the value of one agent option. Each function leaves its result in its last parameter.
#pragma once

#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "agent/options/options.h"
#include "spec/lexer.h"

namespace startrail {

// The pieces between separators, without the spaces around them. A backslash before a separator
// makes it part of the piece.
std::vector<SpecToken> SplitValue(const SpecToken& value, char separator);

absl::Status ParseCompression(const SpecToken& value, OutputOptions& output);
absl::Status ParseListen(const SpecToken& value, std::string& address);
absl::Status ParseEngine(const SpecToken& value, Engine& engine);
absl::Status ParseHeapDumpTriggers(const SpecToken& value, HeapDumpOptions& heap_dump);

// The two sides of the first separator. The second is of kind kEnd if there is no separator.
std::pair<SpecToken, SpecToken> SplitOnce(const SpecToken& value, char separator);

}  // namespace startrail
