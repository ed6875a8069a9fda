#include <algorithm>
#include <filesystem>
#include <string>

#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "tests/end_to_end/each/rows.h"

namespace startrail {
namespace {

// A trace, and its baseline in costs.tsv.
class GatedRun : public testing::Test {
 protected:
  void SetUp() override {
    const Outcome written = Judge("costs.tsv", {"--update"});
    ASSERT_EQ(written.exit_code, 0) << written.err;
    text = ReadFile(ScratchFolder() + "/costs.tsv");
  }

  Outcome Judge(const std::string& baseline, const Argv& options = {}) const {
    Argv arguments = {"gate", baseline, trace, "--annotated", "Costed"};
    arguments.insert(arguments.end(), options.begin(), options.end());
    return Startrail(arguments);
  }
  Outcome JudgeBy(const std::string& baseline_text, const Argv& options = {}) const {
    return Judge(WriteScratchFile("other.tsv", baseline_text), options);
  }
  // As if each call of twoSums had once cost 200.
  std::string Cheaper() const {
    return absl::StrReplaceAll(text, {{"204 max 384 others 203.94", "200"}, {"=198/", "=194/"}});
  }

  std::string trace = TraceJava("CallCosts", "include=CallCosts*").trace;
  std::string text;
};

using Gate = GatedRun;
using Baselines = GatedRun;

TEST_F(Gate, FailsPastTheThresholdAndNamesTheCause) {
  EXPECT_THAT(text, HasSubstr("\nCallCosts\ttwoSums\t(I)I\t204 max 384 others 203.94\t0\t"
                              "CallCosts.sum=198/0; CallCosts.twoSums=6/0\n"));
  EXPECT_EQ(JudgeBy(text, {"--threshold", "0"}).exit_code, 0);
  const Outcome grown = JudgeBy(Cheaper());
  EXPECT_EQ(grown.exit_code, 1);
  EXPECT_THAT(grown.out, AllOf(HasSubstr("CallCosts.twoSums(int): 200 to 204 bytecodes (+2.0%)"),
                               HasSubstr("+4 in CallCosts.sum\n"), HasSubstr("1 of 2 rows grew")));
  EXPECT_EQ(JudgeBy(Cheaper(), {"--threshold", "2%"}).exit_code, 0);
  EXPECT_EQ(JudgeBy(Cheaper(), {"--threshold", "3"}).exit_code, 1);
  EXPECT_EQ(JudgeBy(text, {"--threshold", "0.5"}).exit_code, 2);

  const std::string smaller = absl::StrReplaceAll(text, {{"36 max 56 others 35.99", "16"}});
  EXPECT_THAT(JudgeBy(smaller).out, HasSubstr("allocate(int): 16 to 36 bytes"));
  EXPECT_EQ(JudgeBy(smaller, {"--ignore-bytes"}).exit_code, 0);
}

TEST_F(Gate, NamesNewAndMissingRowsAndFailsIfNoneMatches) {
  const Outcome renamed = JudgeBy(absl::StrReplaceAll(text, {{"\tallocate\t", "\tmake\t"}}));
  EXPECT_EQ(renamed.exit_code, 0);
  EXPECT_THAT(renamed.out, AllOf(HasSubstr("new      CallCosts.allocate(int)"),
                                 HasSubstr("missing  CallCosts.make(int)")));
  const Outcome others = JudgeBy(absl::StrReplaceAll(text, {{"CallCosts\t", "Other\t"}}));
  EXPECT_EQ(others.exit_code, 1);
  EXPECT_THAT(others.out, HasSubstr("no row of the baseline matched"));
  EXPECT_EQ(Startrail({"gate", "costs.tsv", trace, "--tests"}).exit_code, 1);
}

TEST_F(Gate, WritesMarkdownAndJunitInWhichNamesStayText) {
  const std::string baseline = Cheaper() + "a.B\t<b>|`&\t()V\t1\t0\t\n";
  const std::string markdown = JudgeBy(baseline, {"--format", "markdown"}).out;
  EXPECT_THAT(markdown, HasSubstr("| grew | `CallCosts.twoSums(int)` | 200 to 204 bytecodes"));
  for (const std::string& line : LinesOf(markdown)) {
    if (!line.starts_with('|')) continue;
    EXPECT_EQ(Occurrences(line, "|"), 5) << line;
    EXPECT_EQ(Occurrences(line, "`") % 2, 0) << line;
  }

  EXPECT_EQ(JudgeBy(baseline, {"--format", "junit", "--report", "gate.xml"}).exit_code, 1);
  EXPECT_EQ(OutputOf({"python3", "-c",
                      "import xml.etree.ElementTree as x\n"
                      "for t in x.parse('gate.xml').getroot(): print(t.get('name'), t[0].tag)"}),
            "twoSums(int) failure\n<b>|`&() skipped\nallocate(int) system-out\n");
}

TEST_F(Baselines, ReadTheSameHoweverTheyWereSaved) {
  const std::string expected = JudgeBy(Cheaper()).out;
  std::vector<std::string> lines = LinesOf(Cheaper());
  std::ranges::reverse(lines);
  std::string wide = "\xff\xfe";
  for (const char letter : Cheaper()) wide += {letter, '\0'};
  for (const std::string& saved :
       {absl::StrReplaceAll(Cheaper(), {{"\n", "\r\n"}}), "\xef\xbb\xbf" + Cheaper(),
        absl::StrJoin(lines, "\n"), wide,
        absl::StrReplaceAll(Cheaper(), {{"class\tmethod", "\"Class\"\t\"Method\""}})}) {
    EXPECT_EQ(JudgeBy(saved).out, expected);
  }
}

TEST_F(Baselines, WithFaultsAreRefusedByLine) {
  for (const auto& [more, message] :
       {std::pair{"<<<<<<< HEAD\n", "other.tsv:6: found the marker of a merge conflict"},
        {"a.B\trun\t()V\tmany\n", "other.tsv:6: expected bytecodes, found 'many'"},
        {"a.B run ()V 3\n", "other.tsv:6: expected 6 columns"},
        {"CallCosts\ttwoSums\t(I)I\t1\t0\n", "other.tsv:6: CallCosts.twoSums(int) has a row"}}) {
    const Outcome refused = JudgeBy(text + more);
    EXPECT_EQ(refused.exit_code, 1);
    EXPECT_THAT(refused.err, HasSubstr(message));
  }
  EXPECT_EQ(JudgeBy(text + "<<<<<<< HEAD\n", {"--update"}).exit_code, 0);
  EXPECT_EQ(ReadFile(ScratchFolder() + "/other.tsv"), text);
  EXPECT_THAT(Judge("none.tsv").err, HasSubstr("--update writes one"));
}

TEST_F(Baselines, ReplaceNoOtherFileAndComeFromNoCutTrace) {
  const std::string bytes = ReadFile(trace);
  for (const std::string& other : {std::string("name\tprice\ntea\t3\n"), bytes}) {
    EXPECT_EQ(JudgeBy(other, {"--update"}).exit_code, 2);
    EXPECT_EQ(ReadFile(ScratchFolder() + "/other.tsv"), other);
  }
  trace = WriteScratchFile("cut.trail", bytes.substr(0, bytes.size() - 20));
  EXPECT_EQ(JudgeBy(Cheaper(), {"--update"}).exit_code, 3);
  EXPECT_EQ(ReadFile(ScratchFolder() + "/other.tsv"), Cheaper());
  EXPECT_EQ(Judge("new.tsv", {"--update"}).exit_code, 3);
  EXPECT_FALSE(std::filesystem::exists(ScratchFolder() + "/new.tsv"));
  EXPECT_EQ(Judge("costs.tsv").exit_code, 3);
}

}  // namespace
}  // namespace startrail
