// Knows which monitors have a thread waiting to enter, for MonitorContendedExit.
#pragma once

#include <functional>

#include "agent/core/session.h"

namespace startrail {

using ContentionTest = std::function<bool(jobject monitor)>;

ContentionTest AddContention(Session& session);

}  // namespace startrail
