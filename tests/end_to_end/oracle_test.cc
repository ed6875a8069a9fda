// The oracle itself, against counts and orders worked out from the programs' source.
#include "gmock/gmock.h"
#include "tests/end_to_end/harness/java.h"
#include "tests/end_to_end/instruction_order.h"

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

TEST(Oracle, ListsHelloWorldInOrder) {
  const std::string main = "Hello\tmain\t([Ljava/lang/String;)V\t";
  EXPECT_THAT(RunOracle("Hello", "Hello").order,
              testing::ElementsAre(testing::ElementsAre(
                  main + "0\tgetstatic", main + "3\tldc", main + "5\tinvokevirtual",
                  main + "8\treturn", testing::StartsWith("after 4: "))));
}

// The swap comes among the instructions that are listed in full, and then long after them.
TEST(Oracle, TellsApartRunsThatDifferOnlyInOrder) {
  for (const auto& [rounds, difference] : {std::pair("0", "Swapped\tmain"), {"20000", "after "}}) {
    const std::string program = std::string("Swapped ") + rounds;
    const OracleRun oracle = RunOracle(program + " 12", "Swapped");
    EXPECT_TRUE(SameOrder(OrderOf(TraceJava(program + " 12"), "Swapped"), oracle.order));
    const TracedRun swapped = TraceJava(program + " 21");
    EXPECT_TRUE(SameCounts(swapped.CountsOf("Swapped"), oracle.counts));
    const testing::AssertionResult same = SameOrder(OrderOf(swapped, "Swapped"), oracle.order);
    EXPECT_FALSE(same);
    EXPECT_THAT(same.message(), testing::HasSubstr(std::string("the trace has: ") + difference));
  }
}

}  // namespace
}  // namespace startrail
