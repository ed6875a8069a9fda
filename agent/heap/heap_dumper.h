// Writes heap dumps into the trace.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "absl/status/statusor.h"
#include "agent/core/session.h"
#include "agent/jvm/jvmti.h"

namespace startrail {

// For one agent thread, on which the probes are muted.
class HeapDumper {
 public:
  // `jvmti` can get line numbers and source file names.
  HeapDumper(Session& session, Jvmti jvmti, Jni jni)
      : session_(session), jvmti_(jvmti), jni_(jni) {}

  // Needs no room in the Java heap. Returns the bytes that the dumped objects take there.
  absl::StatusOr<uint64_t> Dump(std::string_view trigger);

 private:
  bool UseAddresses();

  Session& session_;
  Jvmti jvmti_;
  Jni jni_;
  uint64_t dumps_ = 0;
  std::optional<bool> use_addresses_;
};

}  // namespace startrail
