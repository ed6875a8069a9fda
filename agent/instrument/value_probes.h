// Writes the probes that hand a method's arguments and its result to native code.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "agent/instrument/probe_writer.h"

namespace startrail {

// The values lie in consecutive locals. `types` are their descriptors.
void WriteValueProbes(std::span<const std::string_view> types, uint32_t local, bool is_result,
                      ProbeWriter& out);

}  // namespace startrail
