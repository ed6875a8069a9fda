// Finds the counters that HotSpot keeps for tools such as jstat.
#pragma once

#include <string_view>

#include "agent/hotspot/vm/navigator.h"

namespace startrail {

// The address of the counter's value: 64 bits, or text that ends in NUL. It is valid for the life
// of the process. Null if there is no such counter, as under -XX:-UsePerfData.
inline const char* FindPerfCounter(const VmStructs& structs, std::string_view name) {
  Navigator in(structs);
  const auto* prologue = in.Static<Address>("PerfMemory", "_start");
  const auto first = in.Read<jint>(prologue, {"PerfDataPrologue"}, "entry_offset");
  const auto count = in.Read<jint>(prologue, {"PerfDataPrologue"}, "num_entries");
  const uint64_t length_at = in.Offset({"PerfDataEntry"}, "entry_length");
  const uint64_t name_at = in.Offset({"PerfDataEntry"}, "name_offset");
  const uint64_t data_at = in.Offset({"PerfDataEntry"}, "data_offset");
  if (in.failed()) return nullptr;
  const char* entry = prologue + first;
  for (jint left = count; left > 0; --left) {
    if (entry + ReadAt<jint>(entry, name_at) == name) return entry + ReadAt<jint>(entry, data_at);
    entry += ReadAt<jint>(entry, length_at);
  }
  return nullptr;
}

}  // namespace startrail
