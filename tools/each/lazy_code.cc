#include "tools/each/lazy_code.h"

#include <algorithm>
#include <vector>

namespace startrail {

bool FillsCache(const MethodCode& code) {
  return std::ranges::any_of(code.instructions, [&](const Instruction& instruction) {
    if (instruction.kind() != OpcodeKind::kInvoke) return instruction.opcode == Opcode::kPutstatic;
    const MemberRef callee = code.file->pool.Member(instruction.index);
    return (callee.owner == "java/util/concurrent/ConcurrentMap" ||
            callee.owner == "java/util/concurrent/ConcurrentHashMap") &&
           (callee.name.starts_with("put") || callee.name.starts_with("compute"));
  });
}

uint32_t ShortestRun(const Code& code) {
  // Breadth first. A length of 0 is for an instruction that has not been reached.
  std::vector<uint32_t> lengths(code.instructions.size());
  std::vector<size_t> queue;
  const auto reach = [&](size_t index, uint32_t length) {
    if (index >= lengths.size() || lengths[index] != 0) return;
    lengths[index] = length;
    queue.push_back(index);
  };
  reach(0, 1);
  for (size_t next = 0; next < queue.size(); ++next) {  // NOLINT(modernize-loop-convert): it grows
    const size_t index = queue[next];
    const Instruction& instruction = code.instructions[index];
    if (instruction.kind() == OpcodeKind::kReturn) return lengths[index];
    if (instruction.FallsThrough()) reach(index + 1, lengths[index] + 1);
    for (const uint16_t target : instruction.targets) reach(target, lengths[index] + 1);
  }
  return 0;
}

}  // namespace startrail
