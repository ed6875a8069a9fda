// Reads the rows of `report each`.
#pragma once

#include <cstdint>
#include <map>
#include <sstream>
#include <string>

#include "gmock/gmock.h"
#include "tests/end_to_end/harness/java.h"
#include "tests/end_to_end/harness/output.h"

namespace startrail {

using testing::AllOf;
using testing::ElementsAre;
using testing::Ge;
using testing::HasSubstr;
using testing::Lt;
using testing::Not;
using testing::UnorderedElementsAre;

struct EachRow {
  uint64_t runs = 0;
  uint64_t bytecodes = 0;
  uint64_t least = 0;
  uint64_t most = 0;
  uint64_t loading = 0;
};

// By the method's name.
inline std::map<std::string, EachRow> EachRows(Argv arguments) {
  arguments.insert(arguments.begin(), {"report", "each", "-n", "0"});
  std::map<std::string, EachRow> rows;
  for (const std::string& line : Columns(arguments, {"method", "runs", "bytecodes", "min_bytecodes",
                                                     "max_bytecodes", "loading_bytecodes"})) {
    std::istringstream cells(line);
    std::string method;
    cells >> method;
    EachRow& row = rows[method];
    cells >> row.runs >> row.bytecodes >> row.least >> row.most >> row.loading;
  }
  return rows;
}

// The bytecodes of the programs' method sum(n), read off its code.
constexpr uint64_t CostOfSum(uint64_t n) { return 9 + 9 * n; }

}  // namespace startrail
