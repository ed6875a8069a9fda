// The assembler encodes each store, so it is the judge of lengths and registers.
#include "agent/runtime/word_store.h"

#include <gtest/gtest.h>

#include <numeric>

#if defined(__x86_64__)
namespace startrail {
namespace {

// Expects that word of the instruction, or -1 if it is none to step over. Register N holds 100 + N.
#define EXPECT_STORE(instruction, word)         \
  {                                             \
    const uint8_t* start = nullptr;             \
    const uint8_t* end = nullptr;               \
    asm(".pushsection .rodata; 1: " instruction \
        "; 2: .popsection; lea 1b(%%rip), %0;"  \
        "lea 2b(%%rip), %1"                     \
        : "=r"(start), "=r"(end));              \
    ExpectStore(instruction, start, end, word); \
  }

void ExpectStore(const char* text, const uint8_t* start, const uint8_t* end, int64_t word) {
  Registers registers;
  std::iota(registers.begin(), registers.end(), 0x7700'0000'0000 + 100);
  std::optional<WordStore> expected;
  if (word >= 0) expected = {static_cast<uint32_t>(word), static_cast<size_t>(end - start)};
  EXPECT_TRUE(DecodeWordStore(start, registers) == expected) << text;
}

TEST(WordStore, FromARegisterWithEveryKindOfAddress) {
  EXPECT_STORE("movl %%eax, (%%rdx)", 100);
  EXPECT_STORE("movl %%ebp, (%%rsp)", 105);
  EXPECT_STORE("movl %%edi, (%%rbp)", 107);
  EXPECT_STORE("movl %%r8d, (%%r12)", 108);
  EXPECT_STORE("movl %%r15d, (%%r13)", 115);
  EXPECT_STORE("movl %%ecx, 4(%%r10)", 101);
  EXPECT_STORE("movl %%r11d, 0x2a0004(%%r10)", 111);
  EXPECT_STORE("movl %%esi, (%%rax,%%r9)", 106);
  EXPECT_STORE("movl %%ebx, -8(%%rbp,%%rcx,4)", 103);
  EXPECT_STORE("movl %%edx, 0x2a0004(%%r12,%%rbx)", 102);
  EXPECT_STORE("movl %%r9d, 0x2a0004(,%%rbx,1)", 109);
  EXPECT_STORE("movl %%r12d, 0x2a0004", 112);
}

TEST(WordStore, FromAConstant) {
  EXPECT_STORE("movl $7, (%%rax)", 7);
  EXPECT_STORE("movl $0x80000009, 0x2a0004(%%r11)", 0x80000009);
  EXPECT_STORE("movl $0x12345, 8(%%r12)", 0x12345);
}

TEST(WordStore, NothingElse) {
  EXPECT_STORE("movq %%rax, (%%rdx)", -1);
  EXPECT_STORE("movw %%ax, (%%rdx)", -1);
  EXPECT_STORE("movb %%al, (%%rdx)", -1);
  EXPECT_STORE("movl (%%rdx), %%eax", -1);
  EXPECT_STORE("movl %%eax, %%edx", -1);
  EXPECT_STORE("addl %%eax, (%%rdx)", -1);
}

}  // namespace
}  // namespace startrail
#endif
