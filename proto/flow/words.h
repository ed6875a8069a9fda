// The bits of a flow word. Only the probes, which write words, and this folder, which reads them,
// may know these. docs/format.md describes them.
#pragma once

#include <cstddef>
#include <cstdint>

#include "proto/flow/flow.h"

namespace startrail {

// Marks a word whose other 31 bits are an operand of the token before it.
inline constexpr uint32_t kOperandBit = 1U << 31;

enum class WordKind : uint32_t {
  kPath,     // the path ran
  kCaught,   // it ran, its last instruction threw, and the method caught the exception
  kUnwound,  // the same, but the exception ended the method
  kReached,  // it ran this far; the frame's next token may repeat it as a prefix
};

constexpr uint32_t MakeWord(WordKind kind, Token token) {
  return static_cast<uint32_t>(kind) << kTokenBits | token;
}

constexpr uint32_t OperandWord(ClassId id) { return kOperandBit | static_cast<uint32_t>(id); }
constexpr bool IsOperand(uint32_t word) { return (word & kOperandBit) != 0; }
// For an operand, a number past all tokens.
constexpr Token TokenOf(uint32_t word) { return word & (kOperandBit | kMaxToken); }

// How many words follow the token.
constexpr uint32_t OperandWords(Operands operands) {
  return static_cast<uint32_t>(operands != Operands::kNone) +
         static_cast<uint32_t>(operands == Operands::kArray) +
         static_cast<uint32_t>(operands == Operands::kSwitchKey);
}

// A flow of calls alone is made of these. The path is any of the method's.
constexpr uint32_t EntryWord(const Path& path) { return path.entry_token(); }
constexpr uint32_t ExitWord(const Path& path, bool by_exception) {
  return MakeWord(by_exception ? WordKind::kUnwound : WordKind::kPath,
                  path.first_token + kReturnNode);
}

// An exception from another thread ends the method, unless its return has been implied already.
constexpr uint32_t StoppedWord(Token first_token) {
  return MakeWord(WordKind::kReached, first_token + kReturnNode);
}

// In a flow that implies paths, these two words say that a frame of a method is in a call of one
// that has no words. The node is the call's, or 0. `frames` counts those of the method on the
// stack, and is 0 if that is not known.
constexpr uint32_t InUntracedCallWord(Token first_token) {
  return MakeWord(WordKind::kReached, first_token + kEntryNode);
}
inline constexpr int kUntracedCallNodeBits = 16;
constexpr uint32_t UntracedCallOperand(uint16_t node, size_t frames) {
  const bool fits = frames < kOperandBit >> kUntracedCallNodeBits;
  return kOperandBit | (fits ? frames : 0) << kUntracedCallNodeBits | node;
}

}  // namespace startrail
