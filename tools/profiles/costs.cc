#include "tools/profiles/costs.h"

#include "tools/analyzer/needs.h"

namespace startrail {

absl::Status RefuseIfUnmet(const std::string& unmet) {
  if (unmet.empty()) return absl::OkStatus();
  return absl::FailedPreconditionError("this is not in the trace: its spec " + unmet);
}

absl::Status CheckMeasure(const Schema& schema, const Measure& measure) {
  const auto check = [&](std::initializer_list<Need> needs) {
    return RefuseIfUnmet(UnmetNeeds(schema, needs));
  };
  if (measure == kByCalls) return CheckCallStacks(schema);
  if (measure == kByBytecodes) return check({kNeedInstructions});
  if (measure == kByTime) return check({{"MethodEntry", "time"}, {"MethodExit", "time"}});
  return check({{"ObjectAlloc", measure == kByAllocation ? "size" : "", Need::kSamples},
                {"ObjectAlloc", HasCallStacks(schema) ? "" : "method_id", Need::kSamples}});
}

absl::Status CheckCallStacks(const Schema& schema) {
  if (HasCallStacks(schema)) return absl::OkStatus();
  return RefuseIfUnmet("needs event MethodEntry { recorded: yes; counted: no; period: 1; }");
}

}  // namespace startrail
