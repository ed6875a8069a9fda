// The order in which each thread ran its instructions, by the oracle and by a trace.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tests/end_to_end/harness/java.h"

namespace startrail {

// The lines of oracle/ThreadOrder.java for each thread that ran any of the classes. Threads have no
// names here, and are sorted by their lines.
using Order = std::vector<std::vector<std::string>>;

struct OracleRun {
  Counts counts;
  Order order;
};

OracleRun RunOracle(std::string_view program, const std::string& class_prefix);
Order OrderOf(const TracedRun& run, const std::string& class_prefix);

// Fails with the first line that differs and those before it, or if there is nothing to compare.
testing::AssertionResult SameOrder(const Order& actual, const Order& expected);

}  // namespace startrail
