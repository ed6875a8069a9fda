// Counts throws as a PLACE does.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "proto/records/record.h"
#include "tools/analyzer/model/hierarchy.h"

namespace startrail {

inline constexpr std::string_view kThrowRecord = "ExceptionThrow";
inline constexpr std::string_view kThrowPrefix = "throw:";

// For an ExceptionThrow. Throwing an object that is kept in a field is a new throw each time.
inline bool IsNewThrow(const Program& program, const Record& record) {
  if (record.Get("rethrow").number == 0) return true;
  const MethodCode* const code = program.CodeOf(MethodId{record.Get("method_id").number});
  const auto offset = static_cast<int64_t>(record.Get("offset").number);
  const int index = code == nullptr ? 0 : IndexAt(code->instructions, offset);
  return index > 0 && code->instructions[index].opcode == Opcode::kAthrow &&
         code->instructions[index - 1].kind() == OpcodeKind::kField;
}

inline bool IsOrExtends(const Program& program, const Hierarchy& hierarchy, ClassId id,
                        const std::string& name) {
  return std::ranges::any_of(hierarchy.Chain(id),
                             [&](ClassId above) { return program.Class(above).name == name; });
}

}  // namespace startrail
