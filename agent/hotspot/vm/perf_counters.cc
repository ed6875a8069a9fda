#include "agent/hotspot/vm/perf_counters.h"

#include "agent/hotspot/vm/navigator.h"

namespace startrail {

const char* FindPerfCounter(const VmStructs& structs, std::string_view name) {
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
