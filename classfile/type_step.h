// The effect of one instruction on the types in a frame.
#pragma once

#include <cstddef>

#include "classfile/method_body.h"

namespace startrail {

// False if the instruction breaks the bounds of the stack or the locals, or names a constant of the
// wrong kind. The types that it takes are not checked: that is the JVM's job.
bool StepTypes(const MethodBody& body, size_t index, StackFrame& frame, InstructionFacts& facts);

}  // namespace startrail
