// Hands out numbers in a row, such as the tokens of a flow table. Those of retired classes serve
// again once all have been used.
#pragma once

#include <cstdint>
#include <map>
#include <mutex>

namespace startrail {

class RangePool {
 public:
  // `first` is above 0. The numbers below `first_reused` serve once.
  RangePool(uint32_t first, uint32_t last, uint32_t first_reused)
      : last_(last), first_reused_(first_reused), last_new_(first - 1) {}

  // The first of `count` in a row; 0 if there are none.
  uint32_t Take(uint32_t count);
  // They rest while a quarter of all numbers are taken, so that readers have forgotten them.
  void GiveBack(uint32_t first, uint32_t count);
  // Lets all that have been given back serve now.
  void EndRest();

 private:
  using Ranges = std::map<uint32_t, uint32_t>;  // from the first number to the one past the last

  static void Add(Ranges& ranges, uint32_t first, uint32_t end);
  uint32_t TakeUsed(uint32_t count);
  void StartQuarter();

  const uint32_t last_;
  const uint32_t first_reused_;
  std::mutex mutex_;
  uint32_t last_new_;
  uint32_t next_used_ = 0;  // where the search goes on
  uint64_t taken_ = 0;      // in this quarter
  Ranges of_this_quarter_;
  Ranges of_last_quarter_;
  Ranges free_;
};

}  // namespace startrail
