// How densely a program uses arrays, floating point and fields.
#include <string_view>

#include "tools/analyzer/pipeline/metric.h"

namespace startrail {
namespace {

using enum Opcode;

bool IsElementAccess(const Instruction& instruction) {
  return instruction.kind() == OpcodeKind::kArrayLoad ||
         instruction.kind() == OpcodeKind::kArrayStore;
}

bool IsCharArrayAccess(const Instruction& instruction, const ConstantPool& /*pool*/) {
  return instruction.opcode == kCaload || instruction.opcode == kCastore;
}

bool IsRefArrayAccess(const Instruction& instruction, const ConstantPool& /*pool*/) {
  return instruction.opcode == kAaload || instruction.opcode == kAastore;
}

bool IsNumArrayAccess(const Instruction& instruction, const ConstantPool& pool) {
  return IsElementAccess(instruction) && !IsCharArrayAccess(instruction, pool) &&
         !IsRefArrayAccess(instruction, pool);
}

bool IsArrayOperation(const Instruction& instruction, const ConstantPool& /*pool*/) {
  const Opcode opcode = instruction.opcode;
  return IsElementAccess(instruction) || opcode == kArraylength || opcode == kNewarray ||
         opcode == kAnewarray || opcode == kMultianewarray;
}

bool IsFieldAccess(const Instruction& instruction, const ConstantPool& /*pool*/) {
  return instruction.kind() == OpcodeKind::kField;
}

// `types` are first letters of descriptors.
bool AccessesFieldOf(std::string_view types, const Instruction& instruction,
                     const ConstantPool& pool) {
  return IsFieldAccess(instruction, pool) &&
         pool.Member(instruction.index).descriptor.find_first_of(types) == 0;
}

bool IsRefFieldAccess(const Instruction& instruction, const ConstantPool& pool) {
  return AccessesFieldOf("L[", instruction, pool);
}

bool IsNonrefFieldAccess(const Instruction& instruction, const ConstantPool& pool) {
  return AccessesFieldOf("ZBCSIJFD", instruction, pool);
}

// A mnemonic starts with the type that it works on, and only the dups start with d otherwise.
bool IsFloatOperation(const Instruction& instruction, const ConstantPool& pool) {
  const std::string_view mnemonic = Describe(instruction.opcode).mnemonic;
  return (mnemonic.find_first_of("fd") == 0 && !mnemonic.starts_with("dup")) ||
         AccessesFieldOf("FD", instruction, pool);
}

const RegisterMetric kDataMetrics(
    RegisterMetric::kRunningTotals,
    {
        DensityOf("data.charArrayDensity.value", "loads and stores on char arrays",
                  IsCharArrayAccess),
        DensityOf("data.refArrayDensity.value", "loads and stores on reference arrays",
                  IsRefArrayAccess),
        DensityOf("data.numArrayDensity.value", "loads and stores on all other arrays",
                  IsNumArrayAccess),
        DensityOf("data.arrayDensity.value", "array loads, stores, lengths and allocations",
                  IsArrayOperation),
        DensityOf("data.floatDensity.value", "float and double opcodes and field accesses",
                  IsFloatOperation),
        DensityOf("pointer.fieldAccessDensity.value", "field accesses", IsFieldAccess),
        DensityOf("pointer.refFieldAccessDensity.value", "accesses to reference fields",
                  IsRefFieldAccess),
        DensityOf("pointer.nonrefFieldAccessDensity.value", "accesses to primitive fields",
                  IsNonrefFieldAccess),
    });

}  // namespace
}  // namespace startrail
