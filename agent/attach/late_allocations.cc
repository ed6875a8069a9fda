#include "agent/attach/late_allocations.h"

#include "agent/core/jvm_handles.h"
#include "agent/core/session.h"

namespace startrail {

absl::Status LateAllocations::Start() {
  const Spec& spec = session().spec();
  with_ids_ = spec.Has(RecordId::kObjectAlloc, "obj_id") || spec.Wants(RecordId::kObjectFree);
  if (!with_ids_ && !spec.Wants(RecordId::kObjectAlloc)) return absl::OkStatus();
  jvmtiCapabilities capabilities{};
  capabilities.can_generate_sampled_object_alloc_events = 1;
  jvmtiEventCallbacks callbacks{};
  callbacks.SampledObjectAlloc = Callback<&LateAllocations::OnAllocation>;
  // The JVM grants this to one agent at a time.
  if (!Listen(capabilities, callbacks).ok()) {
    return absl::FailedPreconditionError(
        "another agent is already sampling this JVM's allocations");
  }
  session().Untraced(ClassId::kNone, MethodId::kNone, "attached", kBlindSpots);
  return ToStatus(jvmti(), jvmti()->SetHeapSamplingInterval(0), "sample every allocation");
}

void LateAllocations::OnDetach(JNIEnv* /*jni*/) {
  constexpr jint kDefaultInterval = 512 << 10;
  if (jvmti() != nullptr) jvmti()->SetHeapSamplingInterval(kDefaultInterval);
}

void LateAllocations::OnAllocation(JNIEnv* jni, jthread /*thread*/, jobject object, jclass type,
                                   jlong size) {
  if (!session().threads().Current().recording()) return;
  const Site site = session().sites().At(jni, 0);
  jboolean is_array = JNI_FALSE;
  jvmti()->IsArrayClass(type, &is_array);
  const ObjectId id = with_ids_ ? session().object_ids().Adopt(object) : ObjectId::kNone;
  session().Record(
      site, RecordId::kObjectAlloc,
      {id, session().classes().IdOf(jni, type), size, is_array, site.method, site.position.offset});
}

}  // namespace startrail
