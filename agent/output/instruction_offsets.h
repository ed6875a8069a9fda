// Finds single instructions on a path, for a spec that samples them.
#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "proto/flow.h"
#include "proto/trace.h"

namespace startrail {

class InstructionOffsets {
 public:
  void AddClassFile(const Record& class_file);

  // The offset of the path's instruction number `index`, from 0.
  uint16_t Find(const FlowTables& tables, Token token, uint32_t index) const;

 private:
  std::unordered_map<MethodId, std::vector<uint16_t>> offsets_;
};

}  // namespace startrail
