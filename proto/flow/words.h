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

// Names a frame of a method by the node at which it stands, or 0, and by how many frames the method
// has up to it, which is 0 if that is not known.
struct FramePlace {
  uint16_t node = 0;
  size_t frames = 0;
};
inline constexpr int kPlaceNodeBits = 16;
constexpr uint32_t FramePlaceOperand(uint16_t node, size_t frames) {
  const bool fits = frames < kOperandBit >> kPlaceNodeBits;
  return kOperandBit | (fits ? frames : 0) << kPlaceNodeBits | node;
}
constexpr FramePlace FramePlaceOf(uint32_t operand) {
  return {static_cast<uint16_t>(operand), (operand & ~kOperandBit) >> kPlaceNodeBits};
}

// In a flow that implies paths, a frame of the method is in a call of one that has no words. Its
// place follows.
constexpr uint32_t InUntracedCallWord(Token first_token) {
  return MakeWord(WordKind::kReached, first_token + kEntryNode);
}

// There too, an exception from outside has hit a frame of the method. Its place follows, and then
// the token of a return that came just before and has no word of its own, or 0.
constexpr uint32_t StoppedWord(Token first_token) {
  return MakeWord(WordKind::kReached, first_token + kReturnNode);
}

}  // namespace startrail
