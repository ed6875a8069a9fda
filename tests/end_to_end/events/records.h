// Reads the records that `startrail print` writes.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "tests/end_to_end/harness/java.h"

namespace startrail {

// The values by field name, without quotes and escapes.
using Fields = std::map<std::string, std::string>;

// The trace may still be growing.
std::vector<Fields> Records(const std::string& trace, const std::string& event);

// The groups of each match, the whole match first.
std::vector<std::vector<std::string>> Matches(const std::string& text, const std::string& pattern);

}  // namespace startrail
