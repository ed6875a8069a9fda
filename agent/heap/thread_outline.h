// Describes the threads of a dump, and ties the roots of a walk to them and their frames.
#pragma once

#include "agent/core/object_ids.h"
#include "agent/heap/heap_walk.h"
#include "agent/heap/survey.h"
#include "agent/jvm/jvmti.h"
#include "proto/heap_dump.h"

namespace startrail {

// Adds threads, and every root of the walk. `jvmti` can get line numbers and source file names.
void OutlineThreads(Jni jni, Jvmti jvmti, ObjectIds& ids, const Survey& survey,
                    const WalkResult& walk, HeapOutline& outline);

}  // namespace startrail
