// A method's Code attribute, with its instructions decoded.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "classfile/class_file.h"
#include "classfile/instruction.h"

namespace startrail {

// Positions are indexes of instructions.
struct ExceptionHandler {
  uint16_t start = 0;
  uint16_t end = 0;  // exclusive
  uint16_t handler = 0;
  uint16_t catch_type = 0;  // 0 for any
};

struct Code {
  uint16_t max_stack = 0;
  uint16_t max_locals = 0;
  std::string_view bytecode;
  std::vector<Instruction> instructions;
  std::vector<ExceptionHandler> handlers;
  std::vector<Attribute> attributes;

  // Like IndexAt, but the end of the code is a position too.
  int PositionAt(int64_t offset) const;
};

absl::StatusOr<Code> ParseCode(std::string_view attribute_bytes);

}  // namespace startrail
