// Hands out the tokens of flow tables. Those of retired classes serve again once all have been
// used.
#pragma once

#include <cstdint>
#include <map>
#include <mutex>

#include "agent/buffers/counter_tables.h"
#include "proto/flow/flow.h"

namespace startrail {

class TokenPool {
 public:
  // Tokens below `first_reused` serve once: their counters remember the class that they allocate.
  explicit TokenPool(Token last = kMaxToken, Token first_reused = CounterTables::kTokens)
      : last_(last), first_reused_(first_reused) {}

  // The first of `count` in a row; 0 if there are none.
  Token Take(uint32_t count);
  // They rest while a quarter of all tokens are taken, so that readers have forgotten them.
  void GiveBack(Token first, uint32_t count);

 private:
  using Ranges = std::map<Token, Token>;  // from the first token to the one past the last

  static void Add(Ranges& ranges, Token first, Token end);
  Token TakeUsed(uint32_t count);

  const Token last_;
  const Token first_reused_;
  std::mutex mutex_;
  Token last_new_ = 0;
  Token next_used_ = 0;  // where the search goes on
  uint64_t taken_ = 0;   // in this quarter
  Ranges of_this_quarter_;
  Ranges of_last_quarter_;
  Ranges free_;
};

}  // namespace startrail
