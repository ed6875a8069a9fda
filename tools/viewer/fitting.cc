#include "tools/viewer/fitting.h"

#include <algorithm>

#include "absl/algorithm/container.h"
#include "tools/analyzer/model/needs.h"

namespace startrail::viewer {
namespace {

std::vector<std::string> ChoicesFor(const Declaration::Slot& slot, const EventTable& table,
                                    const TracePosition& end) {
  if (slot.property == "choice") return slot.only;
  std::vector<std::string> names;
  if (slot.property == "reference") {
    for (const Dimension& dimension : table.dimensions) names.push_back(dimension.name);
  } else if (slot.property == "amount") {
    for (const Measure& measure : table.measures) names.push_back(measure.name);
  } else {
    for (const Axis axis : {kBytecodes, kCalls, kBytes, kClock, kSteps}) {
      if (end[axis] != 0 || axis == kSteps) names.emplace_back(kAxisNames[axis]);
    }
  }
  std::erase_if(names, [&](const auto& name) {
    return !slot.only.empty() && !absl::c_linear_search(slot.only, name);
  });
  return names;
}

std::optional<Fit> FitTable(const Declaration& view, EventTable& table, const TracePosition& end,
                            const Settings& wanted) {
  if (!view.tables.empty() && !absl::c_linear_search(view.tables, table.name)) return std::nullopt;
  Fit fit{&table, {}, {}};
  std::vector<std::string> taken;  // two dimensions of a view differ, unless asked not to
  for (const Declaration::Slot& slot : view.slots) {
    if (slot.property == "number") {
      fit.settings.numbers[slot.key] =
          std::clamp(wanted.Number(slot.key, slot.value), slot.min, slot.max);
      continue;
    }
    const std::vector<std::string> choices = ChoicesFor(slot, table, end);
    std::vector<std::string> order = slot.prefer;
    order.insert(order.end(), choices.begin(), choices.end());
    const auto usual = std::ranges::find_if(order, [&](const std::string& name) {
      return absl::c_linear_search(choices, name) && !absl::c_linear_search(taken, name);
    });
    if (usual == order.end()) return std::nullopt;
    const std::string& chosen = fit.settings.texts[slot.key] =
        absl::c_linear_search(choices, wanted.Text(slot.key)) ? wanted.Text(slot.key) : *usual;
    if (slot.property == "reference") taken.push_back(chosen);
    fit.choices[slot.key] = choices;
  }
  fit.settings.texts["subject"] = table.name;
  return fit;
}

absl::Status WhatToRecord(const Schema& schema, const std::string& event) {
  if (event.empty()) {
    return absl::FailedPreconditionError(
        "No event of this trace has the fields that this view needs. Record with spec=metrics.");
  }
  const Need need = event == "VirtualCall"   ? kNeedReceivers
                    : event == "ObjectAlloc" ? kNeedObjectSizes
                                             : Need{event};
  const std::string unmet = UnmetNeeds(schema, std::span(&need, 1));
  return absl::FailedPreconditionError(
      unmet.empty() ? "This trace's " + event + " events lack what this view needs."
                    : "This trace has no " + event + " events. Its spec " + unmet);
}

}  // namespace

absl::StatusOr<Fit> FitView(const Declaration& view, TraceIndex& index, const Settings& wanted) {
  const std::string asked = wanted.Text("subject");
  std::vector<std::string> fitting;
  std::optional<Fit> best;
  // By the view's preference, then by how varied the events are.
  const auto rank = [&](const EventTable& table) {
    return std::tuple(table.keys() != 0,
                      view.prefer.end() - std::ranges::find(view.prefer, table.name), table.keys());
  };
  for (EventTable* table : index.catalog().tables()) {
    std::optional<Fit> fit = FitTable(view, *table, index.end(), wanted);
    if (!fit) continue;
    fitting.push_back(table->name);
    if (asked.empty() ? !best || rank(*table) > rank(*best->table) : asked == table->name) {
      best = std::move(fit);
    }
  }
  if (!best) {
    return WhatToRecord(index.header().schema,
                        asked.empty() && !view.tables.empty() ? view.tables.front() : asked);
  }
  best->choices["subject"] = fitting;
  return *std::move(best);
}

}  // namespace startrail::viewer
