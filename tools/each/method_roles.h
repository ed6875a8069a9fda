// Decides which of the code that runs within a call is the call's own work. The rest depends on
// what ran before, or on timing. docs/design/tasks.md has the reasons.
#pragma once

#include <cstdint>

#include "tools/analyzer/model/program.h"

namespace startrail {

// What a frame's cost is booked as.
enum class Booking : uint8_t {
  kWork,
  // These two hold for all that the frame calls.
  kLoading,
  kWaiting,
  // These hold until the frame calls back into work. The first is waiting, and the others loading.
  kScheduling,
  kReflecting,
  kCaching,
};

enum class MethodRole : uint8_t {
  // The first four are work unless a caller says otherwise.
  kProgram,  // not the JDK's
  kTask,     // the JDK's, and of the kind that a scheduler runs
  kLibrary,
  kHelper,  // of the kind that reflection needs on its way
  kLoads,
  kWaits,
  kSchedules,
  kReflects,
  kCaches,
};

MethodRole RoleOf(const Program& program, MethodId id);

// For a method that keeps its result in its object, the bytecodes of a call that finds it there.
// For any other, 0.
uint8_t WarmBytecodesOf(const Program& program, MethodId id);

constexpr bool IsNeutral(MethodRole role) { return role <= MethodRole::kHelper; }
constexpr bool MayCallBack(MethodRole role) { return role >= MethodRole::kSchedules; }
constexpr bool MayCallBack(Booking booking) { return booking >= Booking::kScheduling; }
constexpr bool IsWaiting(Booking booking) {
  return booking == Booking::kWaiting || booking == Booking::kScheduling;
}

Booking BookingOf(MethodRole callee, Booking caller);

}  // namespace startrail
