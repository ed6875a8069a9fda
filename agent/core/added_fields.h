// The fields that the probe engine adds to the JDK's classes, and the bytes that they take.
//
// Each class grows by a whole number of the heap's alignment, in pairs of fields of one width. That
// leaves the gaps between its fields as they were, so it and every subclass grow by just that much.
#pragma once

#include <span>
#include <string_view>

#include "agent/hotspot/vm/vm_structs.h"
#include "agent/jvm/jni.h"
#include "classfile/constant_pool.h"

namespace startrail {

// Starts the name of each.
inline constexpr std::string_view kAddedFieldPrefix = "startrail";

// Settles them for this process. Call it once, before the JVM starts.
std::span<const MemberRef> PlanAddedFields(const VmStructs& structs);

// How much larger an instance of the class is than it would be untraced.
uint64_t AddedBytes(Jni jni, jclass type);

}  // namespace startrail
