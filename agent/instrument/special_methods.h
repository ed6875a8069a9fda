// The methods that HotSpot treats specially, and what that means for their probes.
#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string_view>

#include "agent/instrument/selection.h"
#include "classfile/class_file.h"

namespace startrail {

inline bool IsAny(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

enum class Treatment : uint8_t {
  kOrdinary,
  // The JIT would replace it, probes or wrapper and all, unless it is made to forget the intrinsic.
  kIntrinsic,
  // Its bytecode may never run, or would give other results, so only its callers can trace it.
  kOpaque,
  // Any code in it would make every instance of its class finalizable.
  kEmptyFinalizer,
};

// `privileged`: the boot or platform loader defines the class, so the JVM heeds its annotations.
Treatment TreatmentOf(const ClassFile& file, const Member& method, bool privileged);

// The classes whose opaque methods show as calls. All their native intrinsics are opaque.
bool HasOpaqueCallees(std::string_view owner);
// Whether such a method neither throws, waits nor calls back.
bool IsInstant(std::string_view owner, std::string_view name);

// Whether the JVM may call a method of this name and descriptor while it links or makes a call.
bool MayRunOnTheWayToACallee(const MemberRef& method);
// Whether a call that names it has one frame, of that name, and is over when that frame returns.
bool EndsWithCalleesReturn(const ClassFile& caller, const MemberRef& callee);

// Whether it is one of the JDK's methods that start or park a virtual thread, whose frames wait
// with it in the heap.
bool WaitsWithVirtualThread(const ClassFile& file, const Member& method);

// As in ProbeDuties. Nothing unless the method is a test, or prepares one.
std::optional<int32_t> HashSeedOf(const ClassFile& file, const Member& method);

// Those that follow from the method's name.
ProbeDuties DutiesOf(const ClassFile& file, const Member& method, const ProbeSelection& selection);

}  // namespace startrail
