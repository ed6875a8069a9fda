// A program that asks for collections may allocate nothing between them, so System.gc itself
// records the frees that a concurrent collector has left.
#pragma once

#include "agent/core/session.h"
#include "agent/loading/native_wrappers.h"

namespace startrail {

void CatchUpAfterRequestedCollections(Session& current, NativeWrappers& wrappers);

}  // namespace startrail
