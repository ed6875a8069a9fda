// The exact median of each of many groups of numbers, which wait in a temporary file.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "base/temporary_file.h"

namespace startrail {

class Medians {
 public:
  // Where a group's median is known to lie, and its rank among the numbers in there, from 0.
  struct Range {
    uint64_t low = 0;
    uint64_t high = 0;  // it may be this
    uint64_t rank = 0;
  };

  void Add(uint32_t group, uint64_t number);
  // Narrows each group's range down to one number, with a few passes over the file.
  absl::Status Narrow(std::span<Range> ranges);

 private:
  void EndRun();
  void Store(uint64_t group, uint64_t number, uint64_t repeats);

  // Equal numbers of one group often come in a row.
  uint32_t group_ = 0;
  uint64_t number_ = 0;
  uint64_t repeats_ = 0;
  std::string pending_;
  Spool spool_;
};

}  // namespace startrail
