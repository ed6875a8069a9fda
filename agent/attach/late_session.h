// What is different in a session that starts in a running JVM.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "agent/core/session.h"

namespace startrail {

// Cuts the spec down to what can still be recorded, and returns the names of what it took out.
std::vector<std::string> KeepWhatComesLate(Spec& spec);

void AddLateAllocations(Session& session);
inline constexpr std::string_view kUnseenAllocations =
    "each running thread's first allocations (about 512 KB), and objects that the JIT has "
    "optimised away, are not seen";

}  // namespace startrail
