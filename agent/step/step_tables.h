// The step engine's tokens: one for each instruction.
#pragma once

#include <cstddef>
#include <memory>
#include <mutex>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "agent/core/session.h"
#include "agent/loading/class_hook.h"

namespace startrail {

struct StepTable {
  // These follow kEntryNode and kReturnNode.
  static constexpr Token kThrowNode = 2;
  static constexpr Token kEntryWithReceiverNode = 3;
  static constexpr Token kFirstInstructionNode = 4;

  Token first_token = 0;
  std::vector<uint16_t> offsets;
  // For each instruction, the NameHash of its callee if its receiver is wanted; else 0.
  std::vector<size_t> callees;
  bool watched = false;
  bool dumps_heap = false;
};

size_t NameHash(std::string_view method_name);

class StepTables : public ClassHandler {
 public:
  explicit StepTables(Session& session) : session_(session) {}

  bool Handle(ClassFile& file, const IncomingClass& incoming) override;
  // Null for a method that is not traced.
  std::shared_ptr<const StepTable> Find(MethodId method);

 private:
  void Add(const ClassFile& file, const Member& method, ClassId class_id, MethodId id,
           StepTable table);

  Session& session_;
  std::mutex mutex_;
  absl::flat_hash_map<MethodId, std::shared_ptr<const StepTable>> tables_;
};

}  // namespace startrail
