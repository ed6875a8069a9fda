// The interface between rewritten code and StartrailProbes.java.
#pragma once

#include <cstdint>
#include <string_view>

#include "classfile/constant_pool.h"

namespace startrail {

inline constexpr std::string_view kProbesClass = "java/lang/StartrailProbes";

// What `linked` in that class reads.
inline constexpr MemberRef kLinkedCalleeField = {"java/lang/invoke/MemberName", "startrailCallee",
                                                 "I"};

// Its methods, which are described there.
enum class ProbeCall : uint8_t {
  kPath,
  kWithReceiver,
  kReceiver,
  kPathApart,
  kWithReceiverApart,
  kInstance,
  kArray,
  kMade,
  kIfCloned,
  kIfSuperCloned,
  kIfReaches,
  kIfInherits,
  kPathIf,
  kPathUnless,
  kLinked,
  kIfLinkedOn,
  kIfLinkedClone,
  kElementClass,
  kCompareInts,
  kCompareReferences,
  kSwitchKey,
  kCaught,
  kUnwound,
  kUnwinding,
  kException,
  kValues,
  kFloatBits,
  kDoubleBits,
  kReached,
  kPassOn,
  kReport,
  kReportClass,
  kReportIfContended,
  kMonitor,
  kMute,
  kUnmute,
  kOwnClass,
  kIsOwnClass,
  kOpenWindow,
  kCatchUp,
  kMounting,
  kEnteringContinuation,
  kLeftContinuation,
  kGraphEnter,
  kGraphEvent,
  kGraphEmptyEvent,
  kGraphField,
  kGraphStatic,
  kGraphElement,
  kGraphAccessAt,
  kGraphStored,
  kGraphStoredStatic,
  kGraphStoredElement,
  kGraphStoredAt,
  kIsSame,
  kGraphChanged,
  kGraphRoot,
  kGraphCopying,
  kGraphCopied,
  kGraphReflecting,
  kGraphReflected,
  kGraphMayPut,
  kGraphNew,
  kGraphConstructing,
  kGraphArray,
  kGraphMade,
  kGraphArrays,
};
inline constexpr int kProbeCallCount = static_cast<int>(ProbeCall::kGraphArrays) + 1;

MemberRef MemberOf(ProbeCall call);

// What a slow probe reports to native code, with an object and a value.
enum class Report : uint8_t {
  kDumpHeap,
  kWatchedCall,  // comes before its entry; the value is an EdgeSet
  kWatched,      // comes after its entry, and after its exit
  kCalleeEntry,  // the receiver or null; the value is the first token, or 0 if it is not reached
  kCalleeExit,
  kRenamed,  // the thread
  kTask,     // the task or null; the value is a TaskStep
  kTest,     // the value is a ProbeDuties::hash_seed
  // Paused probes report none from here on. As in StartrailProbes.java.
  kEntry = 8,  // the receiver, or null
  kClock,
  kNewInstance,  // the class
  kNewObject,    // null if there was none after all
  kNewArray,     // the value is the length
  kNewArrays,
  kConstructing,
  kFieldRead,  // the value is 1 for a static field
  kFieldWrite,
  kArrayRead,  // the value is the index
  kArrayWrite,
  kCaught,  // without paths, the value is the offset of the frame; the site is the handler
  kUnwound,
  kMonitorEnter,  // null for the class of the calling method, in an old class file
  kMonitorExit,
  kNotify,  // the value is 1 for notifyAll
  kPark,
  kParked,
};

// StartrailProbes.values takes so many. Its `kinds` has a byte for each, from the lowest: the first
// letter of its descriptor, with L for an array too, or 0 where there is none.
inline constexpr int kValuesAtOnce = 3;
inline constexpr int32_t kValueIsResult = 1 << 24;

enum class TaskStep : uint8_t {
  kHandOff,
  kHandOffThread,
  kStartsWorker,  // the next kHandOffThread is of a pool's own thread
  kStart,
  kEnd,
  kStartStage,  // of a CompletableFuture, which may find that its time has not come
  kEndStage,
  kDrop,
};

// A slow probe's kind and offset travel in one constant.
constexpr int32_t PackReport(Report report, uint16_t offset) {
  return offset << 5 | static_cast<int>(report);
}
constexpr Report ReportOf(int32_t packed) { return static_cast<Report>(packed & 31); }
constexpr uint16_t OffsetOf(int32_t packed) { return packed >> 5; }

}  // namespace startrail
