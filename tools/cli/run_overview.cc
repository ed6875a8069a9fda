#include "tools/cli/run_overview.h"

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "proto/container/command_line.h"
#include "tools/analyses/own_costs.h"
#include "tools/analyzer/escape.h"
#include "tools/reports/table_builder.h"
#include "tools/table/table_writer.h"

namespace startrail {
namespace {

constexpr size_t kOverviewRows = 5;

// The heaviest few, and no line between the title and the headings.
template <typename Row, typename Weight, typename AddColumns>
std::string TopRows(const std::string& title, std::vector<Row> rows, Weight weight,
                    AddColumns add_columns) {
  if (rows.empty()) return "";
  std::ranges::stable_sort(rows, std::greater(), weight);
  rows.resize(std::min(rows.size(), kOverviewRows));
  TableBuilder<Row> table(title, std::move(rows));
  add_columns(table);
  std::string text = "\n";
  WriteTable(table.Build(), "text", kOverviewRows, [&](std::string_view line) {
    text += line.ends_with("\n\n") ? line.substr(0, line.size() - 1) : line;
    return true;
  });
  return text;
}

}  // namespace

RunOverview::RunOverview(SpaceRule spaces)
    : spaces_(std::move(spaces)), blame_(Use<BlameCounter>(spaces_)) {
  UseProfile();
}

void RunOverview::Add(const Program& program, const Profile& profile) {
  Labels packages(program, {LabelKind::kPackage});
  for (const Costs& costs : OwnCosts(profile, packages)) whole_ += costs;
  if (!labels_) labels_.emplace(program, LabelRule{LabelKind::kMethod, Space::kApp, spaces_});
  by_label_ = OwnCosts(profile, *labels_, std::move(by_label_));
  for (const auto& [site, bytecodes] : blame_.library_bytecodes()) {
    const Labels::Id id = labels_->Of(site.method);
    by_label_.resize(labels_->size());
    by_label_[id].bytecodes += bytecodes;
  }
  labels_->ForgetIds();
  for (const auto& [key, costs] : blame_.allocations()) {
    if (key.first.method == MethodId::kNone) continue;
    const SourcePlace place = PlaceOf(program, key.first);
    by_line_[place.method.name + (place.line == 0 ? "" : " ") + place.FileAndLine()] += costs;
  }
}

void RunOverview::OnRetire(const TraceView& trace, const RetiredCode& code) {
  Add(trace.program, code.profile);
}

void RunOverview::Finish(const TraceView& trace, const Profile& profile,
                         const Coverage& /*coverage*/) {
  Add(trace.program, profile);
  text_ = absl::StrCat("\n", EscapeText(MainOf(trace.header.command_line)), " ran ",
                       AmountWithUnit(kByBytecodes, whole_.bytecodes), " in ",
                       AmountWithUnit(kByCalls, whole_.calls));
  if (whole_.objects != 0) {
    absl::StrAppend(&text_, ", and allocated ", AmountWithUnit(kByAllocation, whole_.bytes), " in ",
                    AmountWithUnit(kByObjects, whole_.objects));
  }
  text_ += ".\n";
  WriteMethods();
  WriteSites();
  text_ +=
      "\nTo keep the trace:  startrail run -o run.trail -- COMMAND\n"
      "To explore it:      startrail view run.trail   or   startrail report lines run.trail "
      "--blame app\n"
      "For all metrics:    startrail run --format text -- COMMAND\n";
}

void RunOverview::WriteMethods() {
  const Labels& labels = *labels_;
  const std::vector<Costs>& costs = by_label_;
  std::vector<Labels::Id> methods;
  for (Labels::Id id = 1; id < costs.size(); ++id) {
    if (costs[id].bytecodes != 0) methods.push_back(id);
    own_bytecodes_ += costs[id].bytecodes;
  }
  const auto weight = [&](Labels::Id id) { return costs[id].bytecodes; };
  text_ += TopRows("Your hottest methods, with what they had the library do", methods, weight,
                   [&](TableBuilder<Labels::Id>& table) {
                     table.Count("bytecodes", weight);
                     table.Share("share",
                                 [&](Labels::Id id) { return Divide(weight(id), own_bytecodes_); });
                     table.Count("calls", [&](Labels::Id id) { return costs[id].calls; });
                     table.Text("method", [&](Labels::Id id) { return labels[id].name; });
                   });
}

void RunOverview::WriteSites() {
  using Row = std::pair<std::string, Costs>;
  uint64_t bytes = 0;
  for (const auto& [line, costs] : by_line_) bytes += costs.bytes;
  const auto weight = [](const Row& row) { return row.second.bytes; };
  text_ +=
      TopRows("Your allocation sites, likewise", std::vector<Row>(by_line_.begin(), by_line_.end()),
              weight, [&](TableBuilder<Row>& table) {
                table.Count("bytes", weight);
                table.Share("share", [&](const Row& row) { return Divide(weight(row), bytes); });
                table.Count("objects", [](const Row& row) { return row.second.objects; });
                table.Text("site", &Row::first);
              });
}

}  // namespace startrail
