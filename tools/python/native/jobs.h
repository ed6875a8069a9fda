// The questions that Python can ask of a trace, and the rows that answer them. Every cell is a
// 64-bit number. The Python modules named here unpack them, and must change with them.
#pragma once

#include <cstdint>
#include <vector>

#include "classfile/instruction.h"
#include "tools/analyzer/operations/counts.h"
#include "tools/analyzer/operations/record_filter.h"
#include "tools/analyzer/pipeline.h"
#include "tools/each/call_choice.h"
#include "tools/python/native/pass.h"

namespace startrail::python {

// What `Trace.where` picks.
struct Filter : PrintFilter {
  RunPart part = {};
};

// An opcode as a cell: that of the class file, plus kWideOpcode after a `wide`.
inline constexpr uint64_t kWideOpcode = 0x100;
inline constexpr uint64_t kNoOpcode = 0xffff;

inline uint64_t OpcodeCell(const Instruction& instruction) {
  return static_cast<uint64_t>(instruction.opcode) + (instruction.wide ? kWideOpcode : 0);
}

// Only the threads, classes and methods. RecordsJob and CallsJob give all of those too.
absl::StatusOr<Coverage> EntitiesJob(TraceReader& reader, Outlet& outlet);

// records.py: the type's id, the thread, a bit for each field that does not apply, the opcode, and
// a cell for each field. Strings, bytes and lists (of 64-bit numbers) are texts.
absl::StatusOr<Coverage> RecordsJob(TraceReader& reader, Outlet& outlet, const Filter& filter);

enum class CallRow : uint8_t {
  kEntry,       // receiver's class, direct caller, 0
  kResumed,     // the same, for a frame that was entered before what is read
  kExit,        // 0, 0, whether by an exception
  kUnfinished,  // 0, 0, 0: the frame's exit is not in what is read
  kAllocation,  // class, offset + 1 or 0, size
  kValues,      // a text with a JSON array, 0, 0: the arguments or result of the next row
};

// profiler.py: a CallRow, the thread, the method, the three cells above, the time, and the
// bytecodes that the thread has run. Without `calls`, only frames around an allocation get rows.
absl::StatusOr<Coverage> CallsJob(TraceReader& reader, Outlet& outlet, const Filter& filter,
                                  bool calls, bool allocations);

// counts.py: method, offset, opcode and count; method and entries; or class, objects and bytes.
// `by` is the number of a CountsOperation::By.
absl::StatusOr<Coverage> CountsJob(TraceReader& reader, Outlet& outlet, const Filter& filter,
                                   int by);

// metrics.py: no rows, and two texts: the JSON and the XML. With a trigger, instead a batch for
// each interval: a row with its number, start and end, and the texts of its unit and its JSON.
absl::StatusOr<Coverage> MetricsJob(TraceReader& reader, Outlet& outlet, const Pipeline& pipeline,
                                    const Filter& filter);

// each.py: the texts of class, method and descriptor, and the figures of kCallColumns, with -1 for
// those that the trace does not have.
absl::StatusOr<Coverage> EachJob(TraceReader& reader, Outlet& outlet, const Filter& filter,
                                 const CallChoice& choice);

// stack.py: the method, the line or 0, and the texts of the place and of the arguments as JSON.
absl::StatusOr<Coverage> StackJob(TraceReader& reader, Outlet& outlet, const Filter& filter);

// gc_events.py: a GcEvent's kind, thread, object, class, size and length, its site's method and
// offset, and its field, old target and target.
absl::StatusOr<Coverage> GcEventsJob(TraceReader& reader, Outlet& outlet, bool with_calls);

// Replays the operations, and gives a note for each glob of the filter that matched nothing.
absl::StatusOr<Coverage> ReplayFiltered(TraceReader& reader, const Filter& filter,
                                        std::vector<Operation*> operations);
// The same for an operation that fills the outlet, with every entity sent ahead of the rows.
absl::StatusOr<Coverage> ReplayWithEntities(TraceReader& reader, const Filter& filter,
                                            Outlet& outlet, Operation& operation);

}  // namespace startrail::python
