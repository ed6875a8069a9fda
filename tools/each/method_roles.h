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
  kMocking,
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
  kMocks,
};

MethodRole RoleOf(const ClassInfo& owner, const MethodInfo& method);

constexpr bool IsNeutral(MethodRole role) { return role <= MethodRole::kHelper; }
constexpr bool MayCallBack(MethodRole role) { return role >= MethodRole::kSchedules; }
constexpr bool MayCallBack(Booking booking) { return booking >= Booking::kScheduling; }
constexpr bool IsWaiting(Booking booking) {
  return booking == Booking::kWaiting || booking == Booking::kScheduling;
}

Booking BookingOf(MethodRole callee, Booking caller);

}  // namespace startrail
