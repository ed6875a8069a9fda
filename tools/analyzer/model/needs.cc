#include "tools/analyzer/model/needs.h"

#include <algorithm>
#include <map>
#include <set>

namespace startrail {
namespace {

using FieldsByEvent = std::map<std::string_view, std::set<std::string_view>>;

bool IsCountedBySite(const Schema& schema, const Need& need) {
  const bool allocates = need.event == "ObjectAlloc";
  const RecordType* counts = schema.Find(allocates ? "AllocationCounts" : "PathCounts");
  if (counts == nullptr || need.counts == Need::kNoCounts) return false;
  if (need.counts == Need::kCountsOfExceptions && !counts->FindField("exceptions")) return false;
  if (allocates) return need.field.empty() || counts->FindField(need.field);
  return (need.event == "InstructionStart" || need.event == "MethodEntry") &&
         (need.field.empty() || need.field == "method_id" || need.field == "offset");
}

void AddUnmet(const Schema& schema, const Need& need, Question question, FieldsByEvent& unmet) {
  const RecordType* type = FindEvent(schema, need.event);
  const bool total_will_do =
      need.extent == Need::kTotal && question.with_totals && !question.by_space;
  if (type != nullptr && type->counted && total_will_do) return;
  if (type != nullptr && type->counted && question.of_profile && IsCountedBySite(schema, need))
    return;
  const bool recorded =
      type != nullptr && !type->counted && (type->period == 1 || need.extent == Need::kSamples);
  if (!recorded) unmet[need.event];
  const auto require = [&](std::string_view field) {
    if (!field.empty() && !(recorded && type->FindField(field))) unmet[need.event].insert(field);
  };
  require(need.field);
  // What is not placed by a field belongs to the method on top of the stack.
  const bool placed_by_stack =
      need.space_field == "method_id" && IsRecorded(schema, "InstructionStart");
  if (question.by_space && !placed_by_stack) require(need.space_field);
}

std::string SpecLine(const Schema& schema, std::string_view event,
                     const std::set<std::string_view>& fields) {
  const RecordType* type = schema.Find(event);
  std::string line = "event " + std::string(event) + " { recorded: yes;";
  if (type != nullptr && type->counted) line += " counted: no;";
  if (type != nullptr && type->period != 1) line += " period: 1;";
  for (const std::string_view field : fields) line += " " + std::string(field) + ": yes;";
  return line + " }";
}

}  // namespace

std::string UnmetNeeds(const Schema& schema, std::span<const Need> needs, Question question) {
  FieldsByEvent unmet;
  for (const Need& need : needs) AddUnmet(schema, need, question, unmet);
  if (unmet.empty()) return "";
  const bool lacks_flow =
      schema.Find("PathCounts") != nullptr && std::ranges::any_of(unmet, [](const auto& event) {
        return event.first == "InstructionStart" || event.first.starts_with("Method");
      });
  std::string message =
      lacks_flow ? "needs more than counts, which have no order or receivers:" : "needs";
  for (const auto& [event, fields] : unmet) message += " " + SpecLine(schema, event, fields);
  return message;
}

std::string SpecFor(std::span<const Need> needs) {
  FieldsByEvent events;
  for (const Need& need : needs) events[need.event];
  for (const Need& need : needs) {
    if (!need.field.empty()) events[need.event].insert(need.field);
    const bool placed_by_stack =
        need.space_field == "method_id" && events.contains("InstructionStart");
    if (!need.space_field.empty() && !placed_by_stack) events[need.event].insert(need.space_field);
  }
  std::string spec;
  for (const auto& [event, fields] : events) spec += SpecLine(Schema(), event, fields) + '\n';
  return spec;
}

const RecordType* FindEvent(const Schema& schema, std::string_view event) {
  const RecordType* type = schema.Find(event);
  if (event != "MethodEntry" || (type != nullptr && !type->counted)) return type;
  const RecordType* stand_in = schema.Find("MethodEntry2");
  return stand_in != nullptr && (type == nullptr || !stand_in->counted) ? stand_in : type;
}

bool IsRecorded(const Schema& schema, std::string_view event) {
  const RecordType* type = schema.Find(event);
  return type != nullptr && !type->counted && type->period == 1;
}

bool HasCallStacks(const Schema& schema) {
  return IsRecorded(schema, "InstructionStart") || IsRecorded(schema, "MethodEntry") ||
         IsRecorded(schema, "MethodEntry2") || IsRecorded(schema, "MethodExit");
}

bool EntriesAreRecords(const Schema& schema) {
  if (IsRecorded(schema, "MethodEntry")) return false;
  const RecordType* entry = schema.Find("MethodEntry");
  if (entry == nullptr || entry->period == 1) entry = schema.Find("MethodEntry2");
  return entry != nullptr && (entry->period > 1 || entry->FindField("obj_id"));
}

}  // namespace startrail
