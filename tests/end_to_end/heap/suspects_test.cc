// The sizes are worked out from Suspicious.java, for compressed references.
#include <gmock/gmock.h>

#include "tests/end_to_end/heap/tables.h"

namespace startrail {
namespace {

using testing::ElementsAre;

// Gives the trace, which has two dumps. The JVM's own two are 1.hprof and 2.hprof.
std::string RunSuspicious(const std::string& options = "") {
  std::string trace = NewScratchPath(".trail");
  const Outcome run = RunProcess(
      JavaCommand("Suspicious",
                  {"-XX:+UseSerialGC", "-Xmn200m", "-Xmx1g", "-cp", BuildPath("java/heap_programs"),
                   AgentFlag("spec=heap,heapdump=gc:1,out=" + trace + options)}));
  EXPECT_EQ(run.exit_code, 0) << run.err;
  return trace;
}

Argv Joined(Argv words, const Argv& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

TEST(LeakSuspects, AreTheHoldersInTheOrderOfTheirGrowth) {
  const std::string trace = RunSuspicious();
  for (const Argv& input : {Argv{"heap", trace}, {"heap", "1.hprof", "2.hprof"}}) {
    std::map<std::string, Row> suspects;
    Row order;
    Row shared;
    for (const Row& row : Rows(Output(Joined(input, {"--suspects", "--limit", "9"})))) {
      if (row[1] == "path" && row[4] == "Suspicious$Shared")
        shared = {order.back(), row[5], row[6]};
      if (row[1] != "suspect") continue;
      suspects[row[2]] = {row[4], row[5], row[6], row[8]};
      order.push_back(row[2]);
    }
    // A table has 4,112 bytes, and an entry 32 and its array.
    EXPECT_THAT(suspects["Suspicious.GROWING.table"],
                ElementsAre("java.util.HashMap$Node[]", "201", "4007312", "2001600"));
    EXPECT_THAT(suspects["Suspicious.STEADY.table"],
                ElementsAre("java.util.HashMap$Node[]", "201", "6007312", "0"));
    EXPECT_THAT(suspects["Suspicious.SHELVES[]"], ElementsAre("byte[][]", "61", "3000256", "0"));
    // A link has 24 bytes and 1,000.
    EXPECT_THAT(suspects["Suspicious.chain"],
                ElementsAre("Suspicious$Link", "6000", "3072000", "1536000"));
    // Neither array retains these, of 16 bytes and 10,000.
    EXPECT_THAT(shared, ElementsAre(testing::EndsWith(".ALL"), "200", "2003200"));
    EXPECT_EQ(Row(order.begin(), order.begin() + 2),
              (Row{"Suspicious.GROWING.table", "Suspicious.chain"}));
  }
  EXPECT_EQ(Rows(Output({"heap", "2.hprof", "--suspects"})).at(0).at(2), "Suspicious.STEADY.table");
}

// Each row without its id.
std::vector<Row> Shown(const std::string& file, const std::string& id) {
  std::vector<Row> rows = Rows(Output({"heap", file, "--show", id}));
  for (Row& row : rows) row.erase(row.begin() + 3);
  return rows;
}

std::string IdOfSample(const std::string& file) {
  return Rows(Output({"heap", file, "--path", "Suspicious$Sample"})).back().at(1);
}

std::string IdIn(const std::string& file, const std::string& id, const std::string& field) {
  for (const Row& row : Rows(Output({"heap", file, "--show", id}))) {
    if (row[0] == field) return row[3];
  }
  return "";
}

TEST(ShowObject, HasFieldsElementsAndText) {
  for (const std::string& file : {RunSuspicious(), std::string("2.hprof")}) {
    const std::string id = IdOfSample(file);
    const std::vector<Row> rows = Shown(file, id);
    EXPECT_EQ(rows.at(1), (Row{"smallest", "long", "-9223372036854775808", ""}));
    EXPECT_THAT(rows, testing::UnorderedElementsAre(
                          Row{"this", "Suspicious$Sample", "", ""}, rows[1],
                          Row{"yes", "boolean", "true", ""}, Row{"minus", "byte", "-3", ""},
                          Row{"letter", "char", "é", ""}, Row{"zero", "short", "0", ""},
                          Row{"tenth", "float", "-0.1", ""}, Row{"nan", "double", "NaN", ""},
                          Row{"nothing", "null", "", ""},
                          Row{"latin", "java.lang.String", "'=café\\t", "6"},
                          Row{"wide", "java.lang.String", "€😀", "3"},
                          Row{"lengthy", "java.lang.String", std::string(200, 'x') + "...", "300"},
                          Row{"numbers", "int[]", "", "3"}));
    EXPECT_EQ(Shown(file, IdIn(file, id, "lengthy")).at(0).at(2), std::string(300, 'x'));
    EXPECT_THAT(Shown(file, IdIn(file, id, "numbers")),
                ElementsAre(Row{"this", "int[]", "", "3"}, Row{"[0]", "int", "-1", ""},
                            Row{"[1]", "int", "0", ""}, Row{"[2]", "int", "7", ""}));
    const std::vector<Row> path = Rows(Output({"heap", file, "--path", id}));
    EXPECT_EQ(IdIn(file, path.end()[-2].at(1), "SAMPLE"), id);
  }
}

TEST(LeakSuspects, ADumpWithoutValuesShowsNoneInPlaceOfZeros) {
  const std::string trace = RunSuspicious(",heapvalues=no");
  const Outcome shown = Startrail({"heap", trace, "--show", IdOfSample(trace)});
  EXPECT_TRUE(Has(shown.err, "heapvalues=no"));
  EXPECT_THAT(Column(shown.out, 2), testing::Each(""));
}

}  // namespace
}  // namespace startrail
