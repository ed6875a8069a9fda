#include "tools/analyses/costs.h"

namespace startrail {

absl::Status RefuseIfUnmet(const std::string& unmet) {
  if (unmet.empty()) return absl::OkStatus();
  return absl::FailedPreconditionError("this is not in the trace: its spec " + unmet);
}

std::vector<Need> EventsOf(const Measure& measure) {
  if (measure == kByCalls) return {kNeedEntries};
  if (measure == kByBytecodes) return {kNeedInstructions};
  if (measure == kByTime) return {{"MethodEntry", "time"}, {"MethodExit", "time"}};
  return {{"ObjectAlloc", measure == kByAllocation ? "size" : "", Need::kSamples},
          {"ObjectAlloc", "class_id"},
          {"ObjectAlloc", "method_id"},
          kNeedEntries};
}

absl::Status CheckMeasure(const Schema& schema, const Measure& measure, Question question) {
  std::vector<Need> needs = EventsOf(measure);
  if (measure == kByCalls) {
    return UnmetNeeds(schema, needs, question).empty() ? absl::OkStatus() : CheckCallStacks(schema);
  }
  // Allocations can do with less: without stacks, they are placed by their method.
  if (measure == kByAllocation || measure == kByObjects) {
    needs = {needs[0], {"ObjectAlloc", HasCallStacks(schema) ? "" : "method_id", Need::kSamples}};
  }
  return RefuseIfUnmet(UnmetNeeds(schema, needs, question));
}

absl::Status CheckCallStacks(const Schema& schema) {
  if (HasCallStacks(schema)) return absl::OkStatus();
  if (schema.Find("PathCounts") != nullptr)
    return RefuseIfUnmet(UnmetNeeds(schema, {&kNeedEntries, 1}));
  return RefuseIfUnmet("needs event MethodEntry { recorded: yes; counted: no; period: 1; }");
}

}  // namespace startrail
