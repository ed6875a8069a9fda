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

void RunOverview::Finish(const TraceView& trace, const Profile& profile,
                         const Coverage& /*coverage*/) {
  Labels packages(trace.program, {LabelKind::kPackage});
  Costs whole;
  for (const Costs& costs : OwnCosts(profile, packages)) whole += costs;
  text_ = absl::StrCat("\n", EscapeText(MainOf(trace.header.command_line)), " ran ",
                       AmountWithUnit(kByBytecodes, whole.bytecodes), " in ",
                       AmountWithUnit(kByCalls, whole.calls));
  if (whole.objects != 0) {
    absl::StrAppend(&text_, ", and allocated ", AmountWithUnit(kByAllocation, whole.bytes), " in ",
                    AmountWithUnit(kByObjects, whole.objects));
  }
  text_ += ".\n";
  AddMethods(trace.program, profile);
  AddSites(trace.program);
  text_ +=
      "\nTo keep the trace:  startrail run -o run.trail -- COMMAND\n"
      "To explore it:      startrail view run.trail   or   startrail report lines run.trail "
      "--blame app\n"
      "For all metrics:    startrail run --format text -- COMMAND\n";
}

void RunOverview::AddMethods(const Program& program, const Profile& profile) {
  Labels labels(program, {LabelKind::kMethod, Space::kApp, spaces_});
  std::vector<Costs> costs = OwnCosts(profile, labels);
  for (const auto& [site, bytecodes] : blame_.library_bytecodes()) {
    const Labels::Id id = labels.Of(site.method);
    costs.resize(labels.size());
    costs[id].bytecodes += bytecodes;
  }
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

void RunOverview::AddSites(const Program& program) {
  using Row = std::pair<std::string, Costs>;
  std::map<std::string, Costs> by_line;
  uint64_t bytes = 0;
  for (const auto& [key, costs] : blame_.allocations()) {
    if (key.first.method == MethodId::kNone) continue;
    const SourcePlace place = PlaceOf(program, key.first);
    by_line[place.method.name + (place.line == 0 ? "" : " ") + place.FileAndLine()] += costs;
    bytes += costs.bytes;
  }
  const auto weight = [](const Row& row) { return row.second.bytes; };
  text_ +=
      TopRows("Your allocation sites, likewise", std::vector<Row>(by_line.begin(), by_line.end()),
              weight, [&](TableBuilder<Row>& table) {
                table.Count("bytes", weight);
                table.Share("share", [&](const Row& row) { return Divide(weight(row), bytes); });
                table.Count("objects", [](const Row& row) { return row.second.objects; });
                table.Text("site", &Row::first);
              });
}

}  // namespace startrail
