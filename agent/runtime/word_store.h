// Reads the x86-64 instruction with which a probe stores a word.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>

namespace startrail {

struct WordStore {
  uint32_t word = 0;
  size_t length = 0;  // of the instruction

  bool operator==(const WordStore&) const = default;
};

// In the processor's order: rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, and r8 to r15.
using Registers = std::array<uint64_t, 16>;

// Empty unless it is a `mov` of 32 bits to memory, from a register or a constant.
inline std::optional<WordStore> DecodeWordStore(const uint8_t* code, const Registers& registers) {
  constexpr uint8_t kFromRegister = 0x89;
  constexpr uint8_t kFromConstant = 0xc7;
  constexpr uint8_t kRexWide = 8;
  constexpr uint8_t kRexHighRegister = 4;
  constexpr int kSibFollows = 4;
  constexpr int kNoBase = 5;
  const uint8_t* next = code;
  const uint8_t rex = (*next & 0xf0) == 0x40 ? *next++ : 0;
  const uint8_t opcode = *next++;
  if ((rex & kRexWide) != 0 || (opcode != kFromRegister && opcode != kFromConstant)) {
    return std::nullopt;
  }
  const uint8_t modrm = *next++;
  const int mode = modrm >> 6;
  const int source = modrm >> 3 & 7;
  if (mode == 3 || (opcode == kFromConstant && source != 0)) return std::nullopt;
  const int base = ((modrm & 7) == kSibFollows ? *next++ : modrm) & 7;
  next += mode == 1 ? 1 : mode == 2 || base == kNoBase ? 4 : 0;

  auto word = static_cast<uint32_t>(registers[source + ((rex & kRexHighRegister) != 0 ? 8 : 0)]);
  if (opcode == kFromConstant) {
    std::memcpy(&word, next, sizeof word);
    next += sizeof word;
  }
  return WordStore{word, static_cast<size_t>(next - code)};
}

}  // namespace startrail
