// What the calls of each chosen method cost, in one run or in several.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "tools/analyses/costs.h"
#include "tools/analyses/labels.h"

namespace startrail {

// One method's part in the cost of a call.
struct CostShare {
  uint64_t bytecodes = 0;
  uint64_t bytes = 0;

  CostShare& operator+=(const CostShare& other) {
    bytecodes += other.bytecodes;
    bytes += other.bytes;
    return *this;
  }
};

struct CallRow {
  // So many whole calls, each of this cost.
  void Add(const Costs& costs, uint64_t count);
  // The bytecodes of the call at that place, from 0, in the order of cost.
  uint64_t BytecodesAt(uint64_t rank) const;
  uint64_t least() const { return BytecodesAt(0); }
  uint64_t median() const { return BytecodesAt((runs - 1) / 2); }
  uint64_t most() const { return BytecodesAt(runs - 1); }

  Label label;
  uint64_t runs = 0;
  uint64_t thrown = 0;  // runs that an exception ended
  Costs total = {};
  uint64_t loading_bytecodes = 0;
  uint64_t most_bytes = 0;
  absl::flat_hash_map<uint64_t, uint64_t> runs_by_bytecodes = {};
  // The user's methods as a.b.C.name, each with what the library did for it. Only if asked for.
  std::map<std::string, CostShare> shares = {};
  std::optional<std::string> argument = {};  // as from ValuesAsKey
};

struct CallTable {
  // Adds another run.
  void Merge(const CallTable& other);
  // The costliest first.
  std::vector<const CallRow*> Ranked() const;
  // One unescaped line for each thing that the figures leave out.
  std::vector<std::string> Notes() const;

  std::map<std::string, CallRow> rows;  // by KeyOf; each has a whole call
  uint64_t begun_earlier = 0;
  uint64_t unfinished = 0;
  std::map<std::string, std::string> unmatched;  // as CallChooser gives them

  bool has_chosen_method = false;  // though it may never have run
  bool has_bytecodes = true;
  bool has_objects = true;
  bool lacks_tasks = false;  // which were to be followed
  bool repeatable = true;
};

}  // namespace startrail
