// Catches the stores that fault on the guard slots of rings, keeps probes from overflowing a stack,
// and passes every other fault on.
#pragma once

#include <cstdint>

#include "absl/status/status.h"
#include "agent/buffers/rings.h"
#include "agent/hotspot/stack/stack_bangs.h"

namespace startrail {

// Runs in place of the store, on the probe's thread, and counts as Java code for the JVM. So it
// must not call the JVM, or wait for anything that needs a safepoint.
using OnGuardStore = void (*)(uintptr_t slot, uint32_t word) noexcept;

// Call it once, after the JVM has set its handlers. If it fails, they are as before.
absl::Status CatchGuardFaults(const Rings& rings, OnGuardStore on_store);
// From now on, the handler lets a probe start where the stack has no room left for the program.
void LetProbesPassStackLimit(StackBangs bangs);

}  // namespace startrail
