#include "classfile/code.h"

#include <utility>

namespace startrail {

int Code::PositionAt(int64_t offset) const {
  return offset == static_cast<int64_t>(bytecode.size()) ? static_cast<int>(instructions.size())
                                                         : IndexAt(instructions, offset);
}

absl::StatusOr<Code> ParseCode(std::string_view attribute_bytes) {
  ByteReader in(attribute_bytes);
  Code code;
  code.max_stack = in.U2();
  code.max_locals = in.U2();
  code.bytecode = in.Take(in.U4());
  absl::StatusOr<std::vector<Instruction>> instructions = DecodeInstructions(code.bytecode);
  if (!instructions.ok()) return instructions.status();
  code.instructions = *std::move(instructions);
  for (int left = in.U2(); left > 0 && in.ok(); --left) {
    const int start = IndexAt(code.instructions, in.U2());
    const int end = code.PositionAt(in.U2());
    const int handler = IndexAt(code.instructions, in.U2());
    if (start < 0 || end <= start || handler < 0) {
      return absl::InvalidArgumentError("an exception handler has an impossible position");
    }
    code.handlers.push_back({static_cast<uint16_t>(start), static_cast<uint16_t>(end),
                             static_cast<uint16_t>(handler), in.U2()});
  }
  code.attributes = ReadAttributes(in);
  if (!in.AtCleanEnd()) return absl::InvalidArgumentError("a Code attribute has the wrong length");
  return code;
}

}  // namespace startrail
