// The probe engine: rewrites each class as it loads, and keeps the JIT from losing its probes.
#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "agent/core/event_source.h"
#include "agent/hotspot/method_metadata.h"
#include "agent/loading/class_hook.h"
#include "agent/probes/runtime/foreign_frames.h"
#include "agent/probes/runtime/opaque_callees.h"
#include "agent/probes/selection.h"

namespace startrail {

class ProbeEngine : public EventSource, public ClassHandler {
 public:
  explicit ProbeEngine(Session& session);

  absl::Status Start() override;
  void OnVmInit(Jni jni) override;
  bool Handle(ClassFile& file, const IncomingClass& incoming) override;

  ForeignFrames& foreign_frames() { return foreign_frames_; }
  OpaqueCallees& opaque_callees() { return opaque_callees_; }

 private:
  using NameAndDescriptor = std::pair<std::string, std::string>;
  struct JitAdvice {
    bool forget_intrinsic = false;
    bool keep_from_c1 = false;  // as probes double the size of its frames
  };

  void AdjustFlags();
  void OnPrepare(Jni jni, jthread thread, jclass type);

  ProbeSelection selection_;
  std::optional<MethodMetadata> metadata_;
  ForeignFrames foreign_frames_;
  OpaqueCallees opaque_callees_;
  std::mutex mutex_;
  // By class, until it is prepared and HotSpot has records of its methods.
  absl::flat_hash_map<ClassId, std::map<NameAndDescriptor, JitAdvice>> advice_;
};

}  // namespace startrail
