// The oracle itself, against counts worked out from the programs' source.
#include "tests/end_to_end/harness/java.h"

namespace startrail {
namespace {

TEST(Oracle, CountsHelloWorld) {
  const std::string main = "Hello main ([Ljava/lang/String;)V ";
  EXPECT_TRUE(SameCounts(OracleCounts("Hello", "Hello"), {{main + "0 getstatic", 1},
                                                          {main + "3 ldc", 1},
                                                          {main + "5 invokevirtual", 1},
                                                          {main + "8 return", 1}}));
}

TEST(Oracle, KeepsOriginalOffsetsAndMnemonics) {
  Counts counts = OracleCounts("WideForms", "WideForms");
  for (const char* instruction : {"0 iload_0", "1 istore", "3 iload", "5 istore_w", "9 iinc_w",
                                  "15 iinc_w", "21 iload_w", "25 iload", "27 iadd", "28 ireturn"}) {
    EXPECT_EQ(counts["WideForms wide (I)I " + std::string(instruction)], 5) << instruction;
  }
}

TEST(Oracle, StopsAtTheInstructionThatThrows) {
  std::map<std::string, uint64_t> by_opcode;
  for (const auto& [row, count] : OracleCounts("MidBlockThrows", "MidBlockThrows")) {
    if (row.starts_with("MidBlockThrows block")) by_opcode[row.substr(row.rfind(' ') + 1)] += count;
  }
  // The program prints how often it reached each of these.
  EXPECT_EQ(by_opcode["idiv"], 54000);
  EXPECT_EQ(by_opcode["lrem"], 51000);
  EXPECT_EQ(by_opcode["checkcast"], 48000);
  EXPECT_EQ(by_opcode["ireturn"], 33000);
}

}  // namespace
}  // namespace startrail
