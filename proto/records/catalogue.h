// Every record type that the agent can write, with all its fields. A spec selects from these.
#pragma once

#include <cstdint>
#include <span>

#include "proto/records/schema.h"

namespace startrail {

// Readers go by name, so these numbers may change between versions.
enum class RecordId : uint32_t {
  kThread = 1,
  kClass,
  kMethod,
  kClassFile,
  kClassLayout,
  kFlowTable,
  kUntraced,
  kFlagChanged,
  kWindow,
  kLost,
  kClock,
  kJvmInitDone,
  kJvmShutDown,
  kThreadStart,
  kThreadEnd,
  kClassLoad,
  kClassUnload,
  kMethodEntry,
  kMethodEntry2,
  kMethodExit,
  kInstructionStart,
  kObjectAlloc,
  kVmObjectAlloc,
  kObjectFree,
  kFieldAccess,
  kArrayAccess,
  kExceptionThrow,
  kExceptionCatch,
  kGcStart,
  kGcFinish,
  kMonitorContendedEnter,
  kMonitorContendedEntered,
  kMonitorContendedExit,
  kMonitorEnter,
  kMonitorExit,
  kMonitorNotify,
  kThreadPark,
  kThreadParked,
  kMonitorWait,
  kMonitorWaited,
  kCompiledMethodLoad,
  kDataDumpRequest,
  kMonitorDump,
  kHeapDumpStart,
  kObjectDump,
  kHeapDumpEnd,
  kHeapLayout,
  kTaskHandOff,
  kTaskStart,
  kTaskEnd,
  kTaskDrop,
  kMethodArguments,
  kMethodResult,
  kExceptionMessage,
  kPathCounts,
  kAllocationCounts,
  kObjectGraph,
  kGraphCollected,
  kGraphSites,
  kFieldSite,
  kClassFields,
  kClassRetired,
};

// In the order of RecordId.
std::span<const RecordType> Catalogue();

const RecordType& CatalogueEntry(RecordId id);

// A dump is of use only whole, so no window or period applies to its records.
constexpr bool IsPartOfHeapDump(RecordId id) {
  return id == RecordId::kHeapDumpStart || id == RecordId::kObjectDump ||
         id == RecordId::kHeapDumpEnd;
}

constexpr bool IsAboutTask(RecordId id) {
  return id >= RecordId::kTaskHandOff && id <= RecordId::kTaskDrop;
}

// Only a spec's `values` block selects these.
constexpr bool HoldsValues(RecordId id) {
  return id >= RecordId::kMethodArguments && id <= RecordId::kExceptionMessage;
}

// These divide the totals of counted events by site. No glob selects them, and they always have
// their fields.
constexpr bool IsSiteCounts(RecordId id) {
  return id == RecordId::kPathCounts || id == RecordId::kAllocationCounts;
}

// No glob selects the first, which always has its fields, and brings the others with it.
constexpr bool IsPartOfGraph(RecordId id) {
  return id >= RecordId::kObjectGraph && id <= RecordId::kClassFields;
}

}  // namespace startrail
