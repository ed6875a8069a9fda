#include "tools/gate/verdict_formats.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "base/units.h"
#include "tools/analyzer/escape.h"
#include "tools/reports/table_builder.h"
#include "tools/table/table_writer.h"

namespace startrail {
namespace {

using Standing = RowVerdict::Status;

const char* NameOf(Standing status) {
  constexpr std::array kNames = {"grew", "new", "missing", "shrank", "same"};
  return kNames[static_cast<size_t>(status)];
}

std::string Amount(double value) {
  const auto hundredths = static_cast<uint64_t>(std::round(value * 100));
  return WithSeparators(hundredths / 100) +
         (hundredths % 100 == 0 ? "" : absl::StrFormat(".%02d", hundredths % 100));
}

std::optional<double> RelativeChange(const RowVerdict& row) {
  if (!row.before || !row.after || *row.before == 0) return std::nullopt;
  return (*row.after - *row.before) / *row.before;
}

// 1,000 to 1,500 bytecodes (+50.0%)
std::string DescribeRow(const RowVerdict& row) {
  std::string text = Amount(row.before.value_or(row.after.value_or(0)));
  if (row.before && row.after) text += " to " + Amount(*row.after);
  absl::StrAppend(&text, " ", row.unit);
  if (const auto change = RelativeChange(row)) text += absl::StrFormat(" (%+.1f%%)", *change * 100);
  return text + (row.has_thrown ? "; it threw" : "");
}

std::string DescribeCauses(const RowVerdict& row, const char* separator, const char* quote = "") {
  return absl::StrJoin(
      row.causes, separator, [&](std::string* out, const RowVerdict::Cause& cause) {
        absl::StrAppend(out, "+", Amount(cause.growth), " in ", quote,
                        *quote == '`' ? EscapeTextAnd(cause.method, "`|") : cause.method, quote);
      });
}

std::string Headline(const GateVerdict& verdict) {
  const size_t grew = verdict.Count(Standing::kGrew);
  std::string text = absl::StrCat(
      "The gate ", grew == 0 && verdict.faults.empty() ? "passes" : "fails", ": ",
      WithSeparators(grew), " of ", WithSeparators(verdict.compared()),
      verdict.compared() == 1 ? " row" : " rows", " grew by more than ", verdict.allowance);
  for (const Standing status : {Standing::kShrank, Standing::kNew, Standing::kMissing}) {
    if (const size_t count = verdict.Count(status); count != 0)
      absl::StrAppend(&text, ", ", WithSeparators(count), " ", NameOf(status));
  }
  for (const std::string& fault : verdict.faults) absl::StrAppend(&text, "; ", fault);
  return text + ".";
}

std::span<const RowVerdict> ChangedRows(const GateVerdict& verdict, uint64_t limit) {
  return std::span(verdict.rows)
      .first(std::min<uint64_t>(limit, verdict.rows.size() - verdict.Count(Standing::kSame)));
}

std::string AsText(const GateVerdict& verdict, uint64_t limit) {
  std::string text;
  for (const RowVerdict& row : ChangedRows(verdict, limit)) {
    absl::StrAppendFormat(&text, "%-8s %s: %s\n", NameOf(row.status), EscapeText(row.label.name),
                          DescribeRow(row));
    if (!row.causes.empty())
      absl::StrAppend(&text, "           ", DescribeCauses(row, "\n           "), "\n");
  }
  return text + EscapeText(Headline(verdict)) + "\n";
}

std::string AsMarkdown(const GateVerdict& verdict, uint64_t limit) {
  std::string text = absl::StrCat("**", EscapeText(Headline(verdict)), "**\n");
  const std::span<const RowVerdict> rows = ChangedRows(verdict, limit);
  if (!rows.empty()) text += "\n| | Method | One call | Grew in |\n|---|---|---|---|\n";
  for (const RowVerdict& row : rows) {
    // In a code span nothing else is markup, nor a mention of a user.
    absl::StrAppend(&text, "| ", NameOf(row.status), " | `", EscapeTextAnd(row.label.name, "`|"),
                    "` | ", DescribeRow(row), " | ", DescribeCauses(row, "<br>", "`"), " |\n");
  }
  return text;
}

std::string AsJunit(const GateVerdict& verdict) {
  std::string text = absl::StrFormat(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
      "<testsuite name=\"startrail gate\" tests=\"%d\" failures=\"%d\" errors=\"%d\" "
      "skipped=\"%d\">\n",
      verdict.rows.size() + verdict.faults.size(), verdict.Count(Standing::kGrew),
      verdict.faults.size(), verdict.Count(Standing::kMissing));
  const auto add = [&](const std::string& owner, const std::string& name, const std::string& body) {
    absl::StrAppend(&text, "  <testcase classname=\"", EscapeXml(owner), "\" name=\"",
                    EscapeXml(name), "\">", body, "</testcase>\n");
  };
  for (const std::string& fault : verdict.faults)
    add("startrail", "gate", "<error message=\"" + EscapeXml(fault) + "\"/>");
  for (const RowVerdict& row : verdict.rows) {
    const std::string message = EscapeXml(NameOf(row.status) + (": " + DescribeRow(row)));
    std::string body = "<system-out>" + message + "</system-out>";
    if (row.status == Standing::kMissing) body = "<skipped message=\"" + message + "\"/>";
    if (row.status == Standing::kGrew) {
      body = absl::StrCat("<failure message=\"", message, "\">",
                          EscapeXml(DescribeCauses(row, "; ")), "</failure>");
    }
    add(row.label.class_name, row.label.name.substr(row.label.class_name.size() + 1), body);
  }
  return text + "</testsuite>\n";
}

Table AsTable(const GateVerdict& verdict) {
  TableBuilder<RowVerdict> table("", verdict.rows);
  table.Name(LabelKind::kMethod, &RowVerdict::label);
  table.Text("status", [](const RowVerdict& row) { return NameOf(row.status); });
  table.Text("unit", [](const RowVerdict& row) { return row.unit; });
  table.Add({"before", TableColumn::kReal},
            [](const RowVerdict& row) { return CellOf(row.before); });
  table.Add({"after", TableColumn::kReal}, [](const RowVerdict& row) { return CellOf(row.after); });
  table.Add({"relative", TableColumn::kGrowth},
            [](const RowVerdict& row) { return CellOf(RelativeChange(row)); });
  table.Text("causes", [](const RowVerdict& row) {
    return absl::StrJoin(row.causes, "; ", [](std::string* out, const RowVerdict::Cause& cause) {
      absl::StrAppendFormat(out, "%s=%.15g", cause.method, cause.growth);
    });
  });
  return table.Build();
}

}  // namespace

std::string FormatVerdict(const GateVerdict& verdict, const std::string& format, uint64_t limit) {
  if (format == "text") return AsText(verdict, limit);
  if (format == "markdown") return AsMarkdown(verdict, limit);
  if (format == "junit") return AsJunit(verdict);
  std::string text;
  WriteTable(AsTable(verdict), format, limit, [&](std::string_view line) {
    text += line;
    return true;
  });
  return text;
}

}  // namespace startrail
