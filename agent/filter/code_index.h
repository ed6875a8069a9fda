// What a sample of an instruction needs to know of the bytecode.
#pragma once

#include <cstddef>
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
  // The fields of InstructionStart that depend on a switch's table.
  struct SwitchFields {
    int32_t low = 0;
    int32_t high = 0;
    size_t chosen_pair = 0;  // `pairs` for the default
    size_t pairs = 0;
  };

  void AddClassFile(const Record& class_file);
  void Forget(MethodId method);

  // The offset of the path's instruction number `index`, from 0.
  uint16_t OffsetOn(const FlowTables& tables, Token token, uint32_t index) const;
  // For the switch that ends the path.
  SwitchFields Choose(const Path& path, int32_t key) const;

 private:
  struct Switch {
    SwitchFields fields;
    std::vector<int32_t> keys;  // of a lookupswitch
  };

  void AddSwitch(MethodId method, const Instruction& instruction);

  std::map<std::pair<MethodId, uint16_t>, Switch> switches_;
  std::unordered_map<MethodId, std::vector<uint16_t>> offsets_;
};

}  // namespace startrail
