#include "tools/analyzer/replay/dispatch.h"

#include <set>
#include <utility>

#include "absl/algorithm/container.h"

namespace startrail {
namespace {

void Add(Operation* operation, std::set<Operation*>& seen, Dispatch& dispatch) {
  if (!seen.insert(operation).second) return;
  Needs needs = operation->needs();
  for (Operation* needed : needs.operations) Add(needed, seen, dispatch);
  dispatch.operations.push_back(operation);
  dispatch.needs.push_back(std::move(needs));
}

Dispatch::RecordLists ListsFor(const RecordType& type, const Dispatch& dispatch) {
  Dispatch::RecordLists lists;
  for (size_t i = 0; i < dispatch.operations.size(); ++i) {
    const Needs& needs = dispatch.needs[i];
    if (!needs.records || absl::c_linear_search(*needs.records, type.name))
      lists.shards.push_back(i);
    if (absl::c_linear_search(needs.observed, type.name))
      lists.observers.push_back(dispatch.operations[i]);
  }
  // Replay itself observes these.
  lists.ordered = (type.kind != RecordKind::kEvent && type.name != "Clock") ||
                  type.name == "ThreadEnd" || !lists.observers.empty();
  lists.needs_frames = type.name == "ObjectAlloc" || type.name.starts_with("Task");
  return lists;
}

}  // namespace

absl::StatusOr<Dispatch> Dispatch::Flatten(std::span<Operation* const> roots, const Schema& schema,
                                           const ReplayOptions& options) {
  Dispatch dispatch;
  dispatch.options = options;
  std::set<Operation*> seen;
  for (Operation* root : roots) Add(root, seen, dispatch);
  std::vector<Need> events;
  bool profile = false;
  bool uses_order = options.part.follows_calls();
  const SpaceRule* spaces = nullptr;
  for (size_t i = 0; i < dispatch.operations.size(); ++i) {
    const Needs& needs = dispatch.needs[i];
    events.insert(events.end(), needs.events.begin(), needs.events.end());
    profile |= needs.profile;
    uses_order |= !needs.events.empty() && (needs.flow || !needs.profile);
    if (spaces == nullptr) spaces = needs.spaces;
    auto* trigger = dynamic_cast<Trigger*>(dispatch.operations[i]);
    if (trigger != nullptr && std::exchange(dispatch.trigger, trigger) != nullptr) {
      return absl::InvalidArgumentError("only one trigger can be on at a time");
    }
    dispatch.trigger_hears_flow |= trigger != nullptr && needs.flow;
  }
  if (options.part.follows_calls() && !HasCallStacks(schema)) events.push_back(kNeedEntries);
  if (const std::string unmet = UnmetNeeds(schema, events, {.of_profile = !uses_order});
      !unmet.empty()) {
    return absl::FailedPreconditionError("this is not in the trace: its spec " + unmet);
  }
  if (profile) {
    dispatch.builder =
        std::make_unique<ProfileBuilder>(spaces ? *spaces : SpaceRule(), options.Jobs());
    dispatch.operations.insert(dispatch.operations.begin(), dispatch.builder.get());
    dispatch.needs.insert(dispatch.needs.begin(), dispatch.builder->needs());
  }
  dispatch.first_type = schema.types.data();
  for (const RecordType& type : schema.types) {
    dispatch.by_record_type.push_back(ListsFor(type, dispatch));
  }
  return dispatch;
}

}  // namespace startrail
