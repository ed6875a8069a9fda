#include "agent/filter/code_index.h"

#include <algorithm>

#include "classfile/class_file.h"
#include "classfile/code.h"

namespace startrail {

void CodeIndex::AddClassFile(const Record& class_file) {
  const absl::StatusOr<ClassFile> file = ParseClassFile(class_file.Get("bytes").bytes);
  if (!file.ok()) return;
  uint64_t next_id = class_file.Get("first_method_id").number;
  for (const Member& method : file->methods) {
    const MethodId id{next_id++};
    const Attribute* attribute = file->Find(method.attributes, "Code");
    if (attribute == nullptr) continue;
    const absl::StatusOr<Code> code = ParseCode(attribute->bytes);
    if (!code.ok()) continue;
    std::vector<uint16_t> offsets;
    offsets.reserve(code->instructions.size());
    for (const Instruction& instruction : code->instructions) {
      offsets.push_back(instruction.offset);
      if (instruction.kind() == OpcodeKind::kSwitch) {
        switches_[{id, instruction.offset}] = SwitchTable(instruction);
      }
    }
    offsets_[id] = std::move(offsets);
  }
}

void CodeIndex::Forget(MethodId method) {
  offsets_.erase(method);
  switches_.erase(switches_.lower_bound({method, 0}), switches_.upper_bound({method, UINT16_MAX}));
}

uint16_t CodeIndex::OffsetOn(const FlowTables& tables, Token token, uint32_t index) const {
  while (tables[token].instructions - tables[token].length > index) token = tables.Parent(token);
  const Path& node = tables[token];
  const uint32_t before_last = node.instructions - 1 - index;
  // A method whose class file does not parse has no paths of several instructions.
  const auto method = offsets_.find(node.method);
  if (method == offsets_.end()) return node.offset;
  const std::vector<uint16_t>& offsets = method->second;
  const size_t last = std::ranges::lower_bound(offsets, node.offset) - offsets.begin();
  return last < offsets.size() && last >= before_last ? offsets[last - before_last] : node.offset;
}

}  // namespace startrail
