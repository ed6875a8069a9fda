#include "classfile/class_file.h"

#include <string>

#include "classfile/method_body.h"
#include "classfile/names.h"
#include "gtest/gtest.h"
#include "tests/classfile/one_method_class.h"

namespace startrail {
namespace {

std::string ProblemWith(const std::string& bytecode) {
  const std::string bytes = OneMethodClass(bytecode);
  const absl::StatusOr<ClassFile> file = ParseClassFile(bytes);
  return std::string(AnalyzeMethod(*file, file->methods.front()).status().message());
}

TEST(ClassFile, EveryCutAndAnyExtraByteIsRefused) {
  const std::string bytes = OneMethodClass(Bytecode({0x1a, 0xac}));
  ASSERT_TRUE(ParseClassFile(bytes).ok());
  for (size_t length = 0; length < bytes.size(); ++length) {
    EXPECT_FALSE(ParseClassFile(bytes.substr(0, length)).ok()) << length;
  }
  EXPECT_FALSE(ParseClassFile(bytes + "x").ok());
}

TEST(ClassFile, BadCodeIsRefusedWithItsOffset) {
  EXPECT_EQ(ProblemWith(Bytecode({0x1a, 0xac})), "");
  EXPECT_EQ(ProblemWith(Bytecode({0x1a, 0xfe})),
            "the instruction at offset 1 has an unknown opcode");
  EXPECT_EQ(ProblemWith(Bytecode({0x11, 0})),
            "the instruction at offset 0 runs past the end of the code");
  EXPECT_EQ(ProblemWith(Bytecode({0xa7, 0, 1})),
            "the instruction at offset 0 jumps to no instruction");
}

// An added local or stack slot would otherwise make such code pass the JVM's verifier.
TEST(ClassFile, CodeThatBreaksItsBoundsIsRefused) {
  EXPECT_EQ(ProblemWith(Bytecode({0x1b, 0xac})), "the instruction at offset 0 does not verify");
  EXPECT_EQ(ProblemWith(Bytecode({3, 3, 3, 0xac})), "the instruction at offset 2 does not verify");
  EXPECT_EQ(ProblemWith(Bytecode({0, 0xac})), "the instruction at offset 1 does not verify");
  EXPECT_EQ(ProblemWith(Bytecode({0x1a})), "the instruction at offset 0 does not verify");
}

TEST(Names, AreWrittenAsInJava) {
  EXPECT_EQ(JavaName("a/b/C$D"), "a.b.C$D");
  EXPECT_EQ(JavaNameOfDescriptor("[[La/b/C;"), "a.b.C[][]");
  EXPECT_EQ(JavaNameOfDescriptor("[Z"), "boolean[]");
}

TEST(Names, LeaveModifiedUtf8) {
  EXPECT_EQ(ToUtf8("a\xc0\x80z"), std::string("a\0z", 3));
  EXPECT_EQ(ToUtf8("\xed\xa0\xbd\xed\xb8\x80"), "\U0001F600");
  EXPECT_EQ(ToUtf8("\xed\xa0\xbd!"), "\xed\xa0\xbd!");
}

TEST(Names, DescriptorsAreSplitOrRefused) {
  const MethodDescriptor parsed = ParseMethodDescriptor("(J[[DLa)b;)V").value();
  EXPECT_EQ(parsed.parameters, (decltype(parsed.parameters){"J", "[[D", "La)b;"}));
  EXPECT_EQ(parsed.parameter_slots, 4);
  for (const char* bad : {"", "(", "()", "(La)V", "(X)V", "([)V", "()II"}) {
    EXPECT_FALSE(ParseMethodDescriptor(bad)) << bad;
  }
}

}  // namespace
}  // namespace startrail
