// Finds the counters that HotSpot keeps for tools such as jstat.
#pragma once

#include <string_view>

#include "agent/hotspot/vm/vm_structs.h"

namespace startrail {

// The address of the counter's value: 64 bits, or text that ends in NUL. It is valid for the life
// of the process. Null if there is no such counter, as under -XX:-UsePerfData.
const char* FindPerfCounter(const VmStructs& structs, std::string_view name);

}  // namespace startrail
