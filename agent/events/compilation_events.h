// Records each method that the JIT compiles, with its machine code and that code's source lines.
#pragma once

#include "agent/core/event_source.h"

namespace startrail {

class CompilationEvents : public EventSource {
 public:
  using EventSource::EventSource;
  absl::Status Start() override;
  void OnVmInit(Jni jni) override;

 private:
  void OnLoad(jmethodID method, jint code_size, const void* code, jint map_length,
              const jvmtiAddrLocationMap* map, const void* compile_info);

  bool with_code_ = false;
  bool with_lines_ = false;
};

}  // namespace startrail
