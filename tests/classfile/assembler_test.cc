#include "classfile/assembler.h"

#include <string>

#include "classfile/class_file.h"
#include "gtest/gtest.h"
#include "tests/classfile/one_method_class.h"

namespace startrail {
namespace {

class AssemblerTest : public testing::Test {
 protected:
  // The start of a jump over that many nops.
  std::string JumpOver(Opcode opcode, size_t nops) {
    Assembler out(file_.pool);
    const Label end = out.NewLabel();
    out.Jump(opcode, end);
    out.Raw(std::string(nops, '\0'));
    out.Bind(end);
    std::string code;
    out.Finish(code);
    return code.substr(0, code.size() - nops);
  }

  std::string bytes_ = OneMethodClass(Bytecode({0x1a, 0xac}));
  ClassFile file_ = *ParseClassFile(bytes_);
};

TEST_F(AssemblerTest, WidensAJumpOnlyPastSixteenBits) {
  EXPECT_EQ(JumpOver(Opcode::kGoto, 32764), Bytecode({0xa7, 0x7f, 0xff}));
  EXPECT_EQ(JumpOver(Opcode::kGoto, 32765), Bytecode({0xc8, 0, 0, 0x80, 2}));
  EXPECT_EQ(JumpOver(Opcode::kJsr, 32765), Bytecode({0xc9, 0, 0, 0x80, 2}));
}

TEST_F(AssemblerTest, AFarBranchJumpsAroundAWideGoto) {
  EXPECT_EQ(JumpOver(Opcode::kIflt, 32765), Bytecode({0x9c, 0, 8, 0xc8, 0, 0, 0x80, 2}));
  EXPECT_EQ(JumpOver(Opcode::kIfnonnull, 32765), Bytecode({0xc6, 0, 8, 0xc8, 0, 0, 0x80, 2}));
}

TEST_F(AssemblerTest, ComputesANumberWhenThePoolIsFull) {
  for (uint32_t i = 0; file_.pool.room() > 0; ++i) file_.pool.AddInteger(i);
  Assembler out(file_.pool);
  out.PushInt(0x0001ffff);
  // (2 << 16) + -1
  std::string code;
  out.Finish(code);
  EXPECT_EQ(code, Bytecode({0x11, 0, 2, 0x10, 16, 0x78, 0x11, 0xff, 0xff, 0x60}));
  EXPECT_FALSE(file_.pool.overflowed());
}

}  // namespace
}  // namespace startrail
