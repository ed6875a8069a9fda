#include "tools/table/table_writer.h"

#include <cmath>
#include <sstream>

#include "gtest/gtest.h"

namespace startrail {
namespace {

std::string Written(const std::string& format, const std::vector<TableRow>& rows,
                    const TextLayout& layout = {}) {
  std::ostringstream out;
  TableWriter writer(format, ColumnsNamed({"name", "n"}), SinkFor(out), layout);
  for (const TableRow& row : rows) writer.Add(row);
  writer.Finish();
  return out.str();
}

TEST(TableWriter, KeepsTextAsTextInEachFormat) {
  const std::vector<TableRow> rows = {{"=é,\"\t", int64_t{-12}}, {TableCell(), 0.5}};
  EXPECT_EQ(Written("text", rows), "name      n\n=é,\"\\t  -12\n        0.5\n");
  EXPECT_EQ(Written("tsv", rows), "name\tn\n'=é,\"\\t\t-12\n\t0.5\n");
  EXPECT_EQ(Written("csv", rows), "name,n\n\"'=é,\"\"\\t\",-12\n,0.5\n");
  EXPECT_EQ(Written("json", rows), R"([{"name": "=é,\"\t", "n": -12},)"
                                   "\n"
                                   R"( {"name": null, "n": 0.5}])"
                                   "\n");
  EXPECT_EQ(Written("jsonl", rows), R"({"name":"=é,\"\t","n":-12})"
                                    "\n"
                                    R"({"name":null,"n":0.5})"
                                    "\n");
}

TEST(TableWriter, WritesNoRowsAndTheLargestNumbers) {
  EXPECT_EQ(Written("json", {}), "[]\n");
  EXPECT_EQ(Written("jsonl", {}), "");
  EXPECT_EQ(Written("csv", {{UINT64_MAX, -HUGE_VAL}}), "name,n\n18446744073709551615,-1e999\n");
}

TEST(TableWriter, LaysTextOutAsAsked) {
  const std::vector<TableRow> rows = {{"a", "b"}, {"a long one", "c"}, {"d", "e"}};
  EXPECT_EQ(Written("text", rows, {.max_padding = 5}),
            "name   n\na      b\na long one  c\nd      e\n");
  EXPECT_EQ(Written("text", rows, {.held_rows = 2}),
            "name  n\na     b\na long one  c\nd           e\n");
  EXPECT_EQ(Written("text", rows, {.widths = {2, 2}, .gap = " "}),
            "name n\na  b\na long one c\nd  e\n");
}

TEST(TableWriter, StopsWhenTheSinkHasHadEnough) {
  int lines = 0;
  TableWriter writer("tsv", ColumnsNamed({"n"}), [&](std::string_view) { return ++lines < 2; });
  EXPECT_FALSE(writer.Add(TableRow{"a"}));
  EXPECT_FALSE(writer.Add(TableRow{"b"}));
  EXPECT_EQ(lines, 2);
}

TEST(WriteTable, GivesPeopleAndProgramsTheirOwnColumns) {
  using enum TableColumn::Kind;
  const TableRow row = {int64_t{1'234'567}, 0.25, int64_t{1000}, "A.f", "A"};
  const Table table{{{"self_nanos", kNanos},
                     {"share", kShare},
                     {"change", kChange},
                     {"method", kText, TableColumn::kPeople},
                     {"class", kText, TableColumn::kPrograms}},
                    {row, row},
                    "Title"};
  std::ostringstream out;
  WriteTable(table, "text", 1, SinkFor(out));
  WriteTable(table, "tsv", 1, SinkFor(out));
  WriteTable({table.columns, {}, "Empty"}, "text", 1, SinkFor(out));
  EXPECT_EQ(out.str(),
            "Title\n\n"
            "self time  share  change  method\n"
            "  1.23 ms  25.0%  +1,000  A.f\n"
            "and 1 more; -n 0 shows all\n"
            "self_nanos\tshare\tchange\tclass\n"
            "1234567\t0.25\t1000\tA\n"
            "Empty: none\n");
}

}  // namespace
}  // namespace startrail
