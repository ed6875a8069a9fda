// What a sample of an instruction needs to know of the bytecode.
#pragma once

#include <cstdint>
#include <map>
#include <unordered_map>
#include <utility>
#include <vector>

#include "classfile/instruction.h"
#include "proto/container/trace.h"
#include "proto/flow/flow.h"

namespace startrail {

class CodeIndex {
 public:
  void AddClassFile(const Record& class_file);
  void Forget(MethodId method);

  // The offset of the path's instruction number `index`, from 0.
  uint16_t OffsetOn(const FlowTables& tables, Token token, uint32_t index) const;
  // For the switch that ends the path.
  const SwitchTable& SwitchOf(const Path& path) { return switches_[{path.method, path.offset}]; }

 private:
  std::map<std::pair<MethodId, uint16_t>, SwitchTable> switches_;
  std::unordered_map<MethodId, std::vector<uint16_t>> offsets_;
};

}  // namespace startrail
