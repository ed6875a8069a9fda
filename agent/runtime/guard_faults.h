// Catches the stores that fault on the guard slots of rings, and passes every other fault on.
#pragma once

#include <cstdint>

#include "absl/status/status.h"
#include "agent/buffers/rings.h"

namespace startrail {

// Runs in place of the store, on the probe's thread, and counts as Java code for the JVM. So it
// must not call the JVM, or wait for anything that needs a safepoint.
using OnGuardStore = void (*)(uintptr_t slot, uint32_t word) noexcept;

// Call it once, after the JVM has set its handlers. If it fails, they are as before.
absl::Status CatchGuardFaults(const Rings& rings, OnGuardStore on_store);

}  // namespace startrail
