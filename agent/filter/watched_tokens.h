// The tokens of some methods, as far as the trace has described those.
#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "base/sparse_array.h"
#include "proto/container/trace.h"
#include "proto/flow/flow.h"
#include "spec/method_set.h"

namespace startrail {

class WatchedTokens {
 public:
  WatchedTokens(MethodSet wanted, const FlowTables& tables)
      : wanted_(std::move(wanted)), tables_(tables) {}

  // Takes note of an entity, or of a table that `tables` already has.
  void Learn(const Record& record);
  bool Has(Token token) const { return token < watched_.size() && watched_[token] != 0; }

 private:
  const MethodSet wanted_;
  const FlowTables& tables_;
  std::unordered_map<ClassId, std::string> class_names_;  // of those that may match
  std::unordered_set<MethodId> methods_;
  SparseArray<uint8_t> watched_;  // by token
};

}  // namespace startrail
