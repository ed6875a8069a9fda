#include "agent/instrument/selection.h"

namespace startrail {

ProbeSelection ProbeSelection::Of(const Spec& spec) {
  using enum RecordId;
  ProbeSelection selection;
  selection.instructions = spec.Wants(kInstructionStart);
  selection.calls = selection.instructions || spec.Wants(kMethodEntry) ||
                    spec.Wants(kMethodEntry2) || spec.Wants(kMethodExit);
  selection.entry_objects = spec.Has(kMethodEntry2, "obj_id");
  selection.entry_receivers = spec.Wants(kMethodEntry2) && !selection.entry_objects;
  selection.clock = spec.Has(kMethodEntry, "time") || spec.Has(kMethodExit, "time");
  selection.call_receivers = spec.Has(kInstructionStart, "receiver_class");
  selection.branch_outcomes = spec.Has(kInstructionStart, "is_true");
  selection.switch_keys =
      spec.Has(kInstructionStart, "key") || spec.Has(kInstructionStart, "chosen_pair_index");
  selection.allocation_ids = spec.Has(kObjectAlloc, "obj_id") || spec.Wants(kObjectFree);
  selection.allocations = selection.allocation_ids || spec.Wants(kObjectAlloc);
  selection.fields = spec.Wants(kFieldAccess);
  selection.arrays = spec.Wants(kArrayAccess);
  selection.exceptions = spec.Wants(kExceptionThrow) || spec.Wants(kExceptionCatch);
  selection.monitors = spec.Wants(kMonitorEnter) || spec.Wants(kMonitorExit);
  selection.contended_exits = spec.Wants(kMonitorContendedExit);
  selection.notifies = spec.Wants(kMonitorNotify);
  selection.parks = spec.Wants(kThreadPark) || spec.Wants(kThreadParked);
  return selection;
}

}  // namespace startrail
