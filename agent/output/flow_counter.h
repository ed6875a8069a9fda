// A FlowDecoder visitor that totals the events that the flow implies.
#pragma once

#include <cstdint>

#include "proto/catalogue.h"
#include "proto/flow_decoder.h"

namespace startrail {

class FlowCounter {
 public:
  explicit FlowCounter(const FlowTables& tables) : tables_(tables) {}

  void Enter(const Path& /*path*/) { ++entries_; }
  void Run(Token token, uint32_t skip) { instructions_ += tables_[token].instructions - skip; }
  void Operand(Token token, ClassId /*class_id*/, uint32_t /*length*/) {
    const Operands operands = tables_[token].operands;
    if (operands == Operands::kEntryReceiver) ++receivers_;
    if (operands == Operands::kInstance || operands == Operands::kArray) ++allocations_;
  }
  void Throw(Token /*token*/, bool /*caught*/) {}
  void Exit(const Frame& /*frame*/, bool /*by_exception*/) { ++exits_; }
  void Fault(uint32_t /*word*/) {}

  uint64_t Total(RecordId event) const {
    switch (event) {
      case RecordId::kInstructionStart:
        return instructions_;
      case RecordId::kMethodEntry:
        return entries_;
      case RecordId::kMethodEntry2:
        return receivers_;
      case RecordId::kMethodExit:
        return exits_;
      case RecordId::kObjectAlloc:
        return allocations_;
      default:
        return 0;
    }
  }

 private:
  const FlowTables& tables_;
  uint64_t instructions_ = 0;
  uint64_t entries_ = 0;
  uint64_t receivers_ = 0;
  uint64_t exits_ = 0;
  uint64_t allocations_ = 0;
};

}  // namespace startrail
