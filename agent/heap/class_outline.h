// Describes the classes that a walk has reached, with names for the slots that it reported.
#pragma once

#include <vector>

#include "agent/core/object_ids.h"
#include "agent/heap/heap_walk.h"
#include "agent/heap/survey.h"
#include "agent/jvm/jvmti.h"
#include "proto/heap_dump.h"

namespace startrail {

// Adds classes, and roots for those that the JVM keeps without a reference. Returns the Class
// objects that stand for no loaded class, such as int.class, which are plain objects in a dump.
std::vector<HeapObject> OutlineClasses(Jni jni, ObjectIds& ids, const Survey& survey,
                                       const WalkResult& walk, HeapOutline& outline);

}  // namespace startrail
