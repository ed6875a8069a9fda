// The probes that one method gets.
#pragma once

#include <cstdint>
#include <optional>

#include "spec/spec.h"

namespace startrail {

// What the spec asks of the methods in its scope.
struct ProbeSelection {
  // A pause ends with all compiled code thrown away, which a shorter one does not make up for.
  static constexpr uint64_t kShortestPauseNanos = 1'000'000'000;

  bool calls = false;  // entries and exits; set whenever `instructions` is
  bool entry_receivers = false;
  bool entry_objects = false;  // instead of entry_receivers
  bool clock = false;
  bool instructions = false;
  bool call_receivers = false;
  bool branch_outcomes = false;
  bool switch_keys = false;
  bool allocations = false;
  bool allocation_ids = false;
  bool fields = false;
  bool arrays = false;
  bool graph = false;       // its allocations, and its writes of references
  bool graph_uses = false;  // and all else that it has
  bool exceptions = false;
  bool monitors = false;
  bool contended_exits = false;
  bool notifies = false;
  bool parks = false;
  bool tasks = false;
  bool repeatable = false;      // see docs/design/tasks.md
  bool names_ways = false;      // a token tells which way its last branch or switch went
  bool marks_restarts = false;  // see ProbeDuties::interrupts_unwinding
  bool implies_paths = false;   // see implied_paths.h
  bool pauses = false;          // while the spec's window is closed
  bool starts_paused = false;   // so the flow will resume from the JVM's stacks

  static ProbeSelection Of(const Spec& spec) {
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
    selection.graph = selection.graph_uses = spec.Wants(kObjectGraph);
    selection.allocations = selection.allocation_ids || selection.graph || spec.Wants(kObjectAlloc);
    selection.fields = spec.Wants(kFieldAccess);
    selection.arrays = spec.Wants(kArrayAccess);
    selection.exceptions = spec.Wants(kExceptionThrow) || spec.Wants(kExceptionCatch) ||
                           spec.window.HasEdge(WindowEdge::Kind::kThrow);
    selection.monitors = spec.Wants(kMonitorEnter) || spec.Wants(kMonitorExit);
    selection.contended_exits = spec.Wants(kMonitorContendedExit);
    selection.notifies = spec.Wants(kMonitorNotify);
    selection.parks = spec.Wants(kThreadPark) || spec.Wants(kThreadParked);
    selection.repeatable = spec.repeatable;
    selection.tasks = spec.repeatable || spec.Wants(kTaskHandOff) || spec.Wants(kTaskStart) ||
                      spec.Wants(kTaskEnd) || spec.Wants(kTaskDrop);
    selection.names_ways = spec.Wants(kPathCounts);
    selection.marks_restarts =
        spec.Has(kPathCounts, "exceptions") && NeedsOnlyCounters(spec.schema, spec.window);
    // Counters follow no stack. A clock's reading and a window's edge go with one return.
    selection.implies_paths = selection.instructions && !selection.names_ways && !selection.clock &&
                              spec.window.IsWholeRun() &&
                              !NeedsOnlyCounters(spec.schema, spec.window);
    // An object from before the window must have its id when it is freed in it.
    selection.pauses = !spec.window.IsWholeRun() && !selection.allocation_ids;
    const std::optional<WindowEdge>& start = spec.window.start;
    // A pause ends with cold code, which would show in these.
    const bool sees_the_jit = selection.clock || spec.Wants(kCompiledMethodLoad);
    selection.starts_paused =
        selection.pauses && start && !sees_the_jit && start->kind != WindowEdge::Kind::kThrow &&
        (start->kind != WindowEdge::Kind::kTime || start->nanos >= kShortestPauseNanos);
    return selection;
  }
  // Whether an entry is more than a token.
  bool DetailsCalls() const { return clock || entry_receivers || entry_objects; }
  bool operator==(const ProbeSelection&) const = default;
};

// The part that a method of the JDK has in handing work to another thread.
enum class TaskDuty : uint8_t {
  kNone,
  kHandsOffArgument,
  kHandsOffThread,         // just before its call of start0
  kHandsOffVirtualThread,  // at its entry
  kStartsWorker,
  kRunsItself,
  kRunsQueuedTasks,
  kMakesStage,
  kFiresStage,
  kCancels,
};

// What the agent needs from a method for its own sake, in scope or not.
struct ProbeDuties {
  bool answers_for_probes = false;    // a loader's loadClass, so that it is never asked for them
  bool admits_probes = false;         // the same for the JVM's package access check
  bool opens_window = false;          // may be the first code of a thread that has had no event
  bool catches_up = false;            // the JVM can call it in the middle of another method's path
  bool interrupts_unwinding = false;  // may run between a frame that unwinds and the next throw
  bool names_object = false;          // Object.<init>, where a new object can first be tagged
  bool renames = false;               // Thread.setName
  bool mounts = false;                // runs a virtual thread
  bool switches_stacks = false;       // enters a continuation
  bool yields = false;                // moves a virtual thread's frames to the heap
  bool mutes = false;                 // is opaque, as is all that it calls
  bool shows_transitions = false;     // would hide the classes that it loads from every agent
  bool counts_locks = false;          // its return may throw
  bool can_be_popped = false;  // by a debugger, which must find the frame's entry in the flow
  uint32_t version = 0;        // of its class
  bool dumps_heap = false;
  bool records_values = false;
  uint32_t first_site = 0;  // in the object graph
  TaskDuty task = TaskDuty::kNone;
  bool pins_salt = false;  // of Set.of and Map.of
  // A test or its set-up starts a sequence of identity hashes. The seed is odd if each call is to
  // have a sequence of its own.
  std::optional<int32_t> hash_seed = {};
  EdgeSet watched = 0;  // the edges of the spec's window that count its calls

  bool operator==(const ProbeDuties&) const = default;
};

}  // namespace startrail
