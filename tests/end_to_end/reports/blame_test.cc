// Costs at the user's own line.
#include <string>

#include "tests/end_to_end/reports/support.h"

namespace startrail {
namespace {

using testing::ContainsRegex;
using testing::Each;

TEST(Blame, ChargesTheLibrarysWorkToTheLineThatAskedForIt) {
  const TracedRun run = TraceJava("Blamed", "spec=metrics");
  // A string of 10,000 bytes has an array with a header of 16. The chars are the program's own.
  EXPECT_THAT(Columns({"report", "allocations", run.trace, "--blame", "app", "-n", "0"},
                      {"method", "line", "allocated", "objects", "bytes"}),
              testing::IsSupersetOf({"repeat 14 byte[] 100 1001600", "allocate 22 char[] 300 7200",
                                     "repeat 14 java.lang.String 100 2400"}));
  const Argv lines = {"report", "lines", run.trace, "--blame", "app", "-n", "0"};
  EXPECT_THAT(Columns(lines, {"class"}), Each("Blamed"));

  // Choosing the part under each method, which shares no code with it, gives the same totals.
  for (const char* method : {"join", "repeat"}) {
    uint64_t blamed = 0;
    for (const std::string& row : Columns(lines, {"bytecodes", "method"}))
      blamed += row.ends_with(method) ? std::stoull(row) : 0;
    EXPECT_EQ(std::to_string(blamed) + "\n",
              run.Tool("metrics", {"--under", std::string("Blamed.") + method, "--metric",
                                   "base.instructions.value", "--space", "whole"}));
  }

  EXPECT_THAT(
      OutputOf(StartrailCommand({"report", "lines", run.trace, "--blame", "app", "--source-path",
                                 SourcePath("tests/end_to_end/programs")})),
      ContainsRegex("Blamed.java:10 .* KEPT.add\\(text \\+ i\\); // <b>joined</b>\n"));
}

TEST(Blame, GivesTheObjectsOfADumpTheirLines) {
  const TracedRun run = TraceJava(
      "Blamed", "heapdump=exit,spec=" + WriteScratchFile("both.sj", "use metrics; use lifetimes;"));
  EXPECT_THAT(run.Tool("heap", {"--by", "site", "--blame", "app", "--source-path",
                                SourcePath("tests/end_to_end/programs")}),
              HasSubstr("\tbyte[]\t100\t1001600\t1001600\tBlamed.java\t14\tKEPT.add(text.repeat"));
}

TEST(Callgrind, IsReadByValgrindsOwnTool) {
  const std::string file = Export("callgrind", TraceOnly("CallCosts", "CallCosts*"));
  const std::string own = OutputOf({"callgrind_annotate", "--show-percs=no", "--auto=no", file});
  EXPECT_THAT(own, ContainsRegex("594,000 .*CallCosts.sum\\(int\\)"));
  EXPECT_THAT(own, ContainsRegex("18,000 .*CallCosts.twoSums\\(int\\)"));
  EXPECT_THAT(own, ContainsRegex("12,000 .* 108,000 .*CallCosts.allocate\\(int\\)"));
  const std::string inclusive =
      OutputOf({"callgrind_annotate", "--show-percs=no", "--inclusive=yes", "--auto=yes",
                "--include=" + SourcePath("tests/end_to_end/programs"), file});
  EXPECT_THAT(inclusive, ContainsRegex("612,000 .*CallCosts.twoSums\\(int\\)"));
  EXPECT_THAT(inclusive, ContainsRegex("18,000 .*return sum\\(n\\) \\+ sum\\(n\\);"));
}

}  // namespace
}  // namespace startrail
