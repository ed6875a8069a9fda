#include "agent/hotspot/vm/perf_counters.h"

namespace startrail {

const char* FindPerfCounter(const VmStructs& structs, std::string_view name) {
  const char* start_at = structs.StaticField("PerfMemory", "_start");
  const auto first_at = structs.FieldOffset("PerfDataPrologue", "entry_offset");
  const auto count_at = structs.FieldOffset("PerfDataPrologue", "num_entries");
  const auto length_at = structs.FieldOffset("PerfDataEntry", "entry_length");
  const auto name_at = structs.FieldOffset("PerfDataEntry", "name_offset");
  const auto data_at = structs.FieldOffset("PerfDataEntry", "data_offset");
  if (start_at == nullptr || !first_at || !count_at || !length_at || !name_at || !data_at) {
    return nullptr;
  }
  const auto* prologue = ReadAt<const char*>(start_at);
  if (prologue == nullptr) return nullptr;
  const char* entry = prologue + ReadAt<jint>(prologue, *first_at);
  for (jint left = ReadAt<jint>(prologue, *count_at); left > 0; --left) {
    if (entry + ReadAt<jint>(entry, *name_at) == name) return entry + ReadAt<jint>(entry, *data_at);
    entry += ReadAt<jint>(entry, *length_at);
  }
  return nullptr;
}

}  // namespace startrail
