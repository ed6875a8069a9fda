// Records allocations without probes, by having the JVM sample every one.
#pragma once

#include <string_view>

#include "agent/core/event_source.h"

namespace startrail {

class LateAllocations : public EventSource {
 public:
  static constexpr std::string_view kBlindSpots =
      "each running thread's first allocations (about 512 KB), and objects that the JIT has "
      "optimised away, are not seen";

  using EventSource::EventSource;
  absl::Status Start() override;
  void OnDetach(Jni jni) override;

 private:
  void OnAllocation(Jni jni, jthread thread, jobject object, jclass type, jlong size);

  bool with_ids_ = false;
};

}  // namespace startrail
