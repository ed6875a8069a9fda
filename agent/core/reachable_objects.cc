#include "agent/core/reachable_objects.h"

#include <array>

#include "agent/jvm/jvmti.h"

namespace startrail {

std::vector<jobject> ReachableObjects(Jni jni) {
  jvmtiCapabilities capabilities = jvmtiCapabilities();
  capabilities.can_tag_objects = 1;
  const absl::StatusOr<Jvmti> jvmti = Jvmti::Create(jni.Vm(), capabilities);
  if (!jvmti.ok()) return {};
  jvmtiHeapCallbacks callbacks{};
  callbacks.heap_reference_callback =
      [](jvmtiHeapReferenceKind /*kind*/, const jvmtiHeapReferenceInfo* /*info*/,
         jlong /*class_tag*/, jlong /*referrer_class_tag*/, jlong /*size*/, jlong* tag,
         jlong* /*referrer_tag*/, jint /*length*/, void* /*data*/) -> jint {
    *tag = 1;
    return JVMTI_VISIT_OBJECTS;
  };
  std::vector<jobject> objects;
  if (jvmti->FollowReferences(nullptr, nullptr, callbacks, nullptr).ok())
    objects = OrEmpty(jvmti->ObjectsWithTags(std::array<jlong, 1>{1}));
  jni.AnnounceLocals(objects.size());
  jvmti->Dispose().IgnoreError();
  return objects;
}

}  // namespace startrail
