// Adds to a dump's outline what a survey and a walk have found.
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

// Adds threads, and every root of the walk. `jvmti` can get line numbers and source file names.
void OutlineThreads(Jni jni, Jvmti jvmti, ObjectIds& ids, const Survey& survey,
                    const WalkResult& walk, HeapOutline& outline);

}  // namespace startrail
