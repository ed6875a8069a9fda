// The JVM's instruction set (JVMS chapter 6).
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace startrail {

// clang-format off
enum class Opcode : uint8_t {
  kNop, kAconstNull, kIconstM1, kIconst0, kIconst1, kIconst2, kIconst3, kIconst4, kIconst5,
  kLconst0, kLconst1, kFconst0, kFconst1, kFconst2, kDconst0, kDconst1, kBipush, kSipush, kLdc,
  kLdcW, kLdc2W, kIload, kLload, kFload, kDload, kAload, kIload0, kIload1, kIload2, kIload3,
  kLload0, kLload1, kLload2, kLload3, kFload0, kFload1, kFload2, kFload3, kDload0, kDload1, kDload2,
  kDload3, kAload0, kAload1, kAload2, kAload3, kIaload, kLaload, kFaload, kDaload, kAaload, kBaload,
  kCaload, kSaload, kIstore, kLstore, kFstore, kDstore, kAstore, kIstore0, kIstore1, kIstore2,
  kIstore3, kLstore0, kLstore1, kLstore2, kLstore3, kFstore0, kFstore1, kFstore2, kFstore3,
  kDstore0, kDstore1, kDstore2, kDstore3, kAstore0, kAstore1, kAstore2, kAstore3, kIastore,
  kLastore, kFastore, kDastore, kAastore, kBastore, kCastore, kSastore, kPop, kPop2, kDup, kDupX1,
  kDupX2, kDup2, kDup2X1, kDup2X2, kSwap, kIadd, kLadd, kFadd, kDadd, kIsub, kLsub, kFsub, kDsub,
  kImul, kLmul, kFmul, kDmul, kIdiv, kLdiv, kFdiv, kDdiv, kIrem, kLrem, kFrem, kDrem, kIneg, kLneg,
  kFneg, kDneg, kIshl, kLshl, kIshr, kLshr, kIushr, kLushr, kIand, kLand, kIor, kLor, kIxor, kLxor,
  kIinc, kI2l, kI2f, kI2d, kL2i, kL2f, kL2d, kF2i, kF2l, kF2d, kD2i, kD2l, kD2f, kI2b, kI2c, kI2s,
  kLcmp, kFcmpl, kFcmpg, kDcmpl, kDcmpg, kIfeq, kIfne, kIflt, kIfge, kIfgt, kIfle, kIfIcmpeq,
  kIfIcmpne, kIfIcmplt, kIfIcmpge, kIfIcmpgt, kIfIcmple, kIfAcmpeq, kIfAcmpne, kGoto, kJsr, kRet,
  kTableswitch, kLookupswitch, kIreturn, kLreturn, kFreturn, kDreturn, kAreturn, kReturn,
  kGetstatic, kPutstatic, kGetfield, kPutfield, kInvokevirtual, kInvokespecial, kInvokestatic,
  kInvokeinterface, kInvokedynamic, kNew, kNewarray, kAnewarray, kArraylength, kAthrow, kCheckcast,
  kInstanceof, kMonitorenter, kMonitorexit, kWide, kMultianewarray, kIfnull, kIfnonnull, kGotoW,
  kJsrW,
};
// clang-format on

inline constexpr int kOpcodeCount = static_cast<int>(Opcode::kJsrW) + 1;

enum class OpcodeKind : uint8_t {
  kPlain,    // computes, and cannot throw
  kChecked,  // computes, locks or tests a type, and can throw
  kConstant,
  kLoad,
  kStore,
  kArrayLoad,
  kArrayStore,
  kShuffle,  // the dups and swap
  kField,
  kInvoke,
  kAllocation,
  kBranch,  // conditional
  kGoto,    // from here on, the next instruction does not follow
  kJsr,
  kRet,
  kSwitch,
  kReturn,
  kThrow,
};

struct OpcodeInfo {
  std::string_view mnemonic;
  uint8_t length;  // 0 if it varies
  uint8_t pops;    // operand stack slots, besides those that a descriptor or operand adds
  char result;     // I, J, F or D; '-' for none; '?' if it depends on the operands
  OpcodeKind kind;
};

extern const std::array<OpcodeInfo, kOpcodeCount> kOpcodes;

inline const OpcodeInfo& Describe(Opcode opcode) { return kOpcodes[static_cast<size_t>(opcode)]; }

// The opcode `steps` places on, as from iload to lload.
constexpr Opcode operator+(Opcode opcode, int steps) {
  return static_cast<Opcode>(static_cast<int>(opcode) + steps);
}
constexpr int operator-(Opcode later, Opcode earlier) {
  return static_cast<int>(later) - static_cast<int>(earlier);
}

}  // namespace startrail
