#include "tools/viewer/queries/calls.h"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "tools/each/call_columns.h"
#include "tools/each/call_counter.h"
#include "tools/viewer/index/names.h"

namespace startrail::viewer {
namespace {

// A narrower frame could not be seen.
constexpr int64_t kFinestCallShare = 10'000;

CallChoice ChoiceOf(const CallQueries::Choice& choice) {
  CallChoice chosen{.tests = choice.text.empty(), .own_thread = choice.own_thread};
  if (!chosen.tests) (choice.text[0] == '@' ? chosen.annotations : chosen.methods) = {choice.text};
  return chosen;
}

std::string FullNameOf(const Label& label) {
  return DisplayName(label.class_name + "." + label.method + label.descriptor);
}

JsonObject DescribeContexts(const CallCounter& counter) {
  const ContextTree& tree = counter.tree();
  std::vector<int64_t> own(tree.size());
  for (const auto& [node, share] : counter.contexts())
    own[node] = static_cast<int64_t>(share.bytecodes);
  const std::vector<int64_t> totals = tree.SumUp(own);
  std::vector<std::array<int64_t, 4>> nodes = {{-1, -1, totals[0], own[0]}};
  std::vector<int64_t> node_of(tree.size());
  std::vector<std::string> names;
  absl::flat_hash_map<Labels::Id, int64_t> row_of;
  for (uint32_t node = 1; node < tree.size(); ++node) {
    if (totals[node] <= totals[0] / kFinestCallShare) continue;
    const auto [row, added] = row_of.try_emplace(tree.label(node), names.size());
    if (added) names.push_back(FullNameOf(counter.labels()[tree.label(node)]));
    node_of[node] = std::ssize(nodes);
    nodes.push_back({node_of[tree.parent(node)], row->second, totals[node], own[node]});
  }
  return JsonObject().Add("rows", names).Add("nodes", nodes);
}

}  // namespace

absl::Status CallQueries::Measure(const TraceIndex& index, const Choice& choice) {
  if (choice_ == choice) return absl::OkStatus();
  CallCounter counter({ChoiceOf(choice)});
  absl::Status status = CheckCallStacks(index.header().schema);
  if (status.ok()) status = index.ReplayAgain(counter);
  if (!status.ok()) return status;
  choice_ = choice;
  table_ = std::move(counter.table());
  return status;
}

absl::StatusOr<JsonObject> CallQueries::AskTable(const TraceIndex& index, const Choice& choice) {
  if (absl::Status status = Measure(index, choice); !status.ok()) return status;
  std::vector<JsonObject> rows;
  for (const CallRow* row : table_.Ranked()) {
    JsonObject& out = rows.emplace_back().Add("name", FullNameOf(row->label));
    const auto figures = FiguresOf(*row, table_);
    for (size_t i = 0; i < figures.size(); ++i) {
      if (const std::optional<uint64_t>& figure = figures[i]) out.Add(kCallColumns[i], *figure);
    }
  }
  std::vector<std::string> notes = table_.Notes();
  for (const auto& [pattern, sentence] : table_.unmatched)
    notes.push_back(EscapeText(sentence.substr(sentence.find(' ') + 1)));
  return JsonObject().Add("rows", rows).Add("notes", notes);
}

absl::StatusOr<JsonObject> CallQueries::AskFlame(const TraceIndex& index, const Choice& choice,
                                                 const std::string& name,
                                                 const std::string& which) {
  if (absl::Status status = Measure(index, choice); !status.ok()) return status;
  const auto found = std::ranges::find(
      table_.rows, name, [](const auto& entry) { return FullNameOf(entry.second.label); });
  if (found == table_.rows.end()) return absl::NotFoundError("this trace has no such call");
  if (!table_.has_bytecodes) return CheckMeasure(index.header().schema, kByBytecodes);
  const CallRow& row = found->second;
  const uint64_t cost = which == "least"  ? row.least()
                        : which == "most" ? row.most()
                                          : row.median();
  CallCounter counter({.choice = ChoiceOf(choice), .one_call = {{found->first, cost}}});
  if (absl::Status status = index.ReplayAgain(counter); !status.ok()) return status;
  return DescribeContexts(counter);
}

}  // namespace startrail::viewer
