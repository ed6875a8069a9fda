// Lists the objects that the program can reach.
#pragma once

#include <vector>

#include "agent/jvm/jni.h"

namespace startrail {

// As local references. It stops the program for a walk over the heap.
std::vector<jobject> ReachableObjects(Jni jni);

}  // namespace startrail
