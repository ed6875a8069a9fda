// Finds the methods whose return can throw, as it does when locks and unlocks do not pair up.
#pragma once

#include "classfile/method_body.h"

namespace startrail {

// False for what compilers write. True unless the code proves otherwise.
bool MayReturnWithLocks(const MethodBody& body);

}  // namespace startrail
