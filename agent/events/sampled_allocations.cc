#include "agent/events/sampled_allocations.h"

#include "agent/core/allocation_sites.h"
#include "agent/core/jvm_handles.h"

namespace startrail {
namespace {

constexpr jsize kFillerBytes = 1024;
constexpr int kMaxFillers = 1 << 16;

}  // namespace

absl::Status SampledAllocations::Start() {
  using enum RecordId;
  const Spec& spec = session().spec();
  if (session().options().engine == Engine::kStep) {
    by_program_.ids = spec.Has(kObjectAlloc, "obj_id") || spec.Wants(kObjectFree);
    by_program_.event = by_program_.ids || spec.Wants(kObjectAlloc);
  }
  by_jvm_ = {spec.Wants(kVmObjectAlloc), spec.Has(kVmObjectAlloc, "obj_id")};
  if (!by_program_.event && !by_jvm_.event) return absl::OkStatus();
  // An object that the JIT optimises away would not be reported.
  if (by_program_.event) session().SetFlag("EliminateAllocations", false);
  jvmtiCapabilities capabilities{};
  capabilities.can_generate_sampled_object_alloc_events = 1;
  jvmtiEventCallbacks callbacks{};
  callbacks.SampledObjectAlloc = Callback<&SampledAllocations::OnAllocation>;
  if (absl::Status status = Listen(capabilities, callbacks); !status.ok()) return status;
  return ToStatus(jvmti(), jvmti()->SetHeapSamplingInterval(0), "sample every allocation");
}

// Sampling starts with a thread's next allocation buffer, so this uses up the main thread's first.
void SampledAllocations::OnVmInit(JNIEnv* jni) {
  if (jvmti() == nullptr) return;
  const MutedScope own_work(session().threads(), jni);
  for (int i = 0; i < kMaxFillers && !sampling_; ++i) {
    const LocalFrame frame(jni);
    if (jni->NewByteArray(kFillerBytes) == nullptr) return jni->ExceptionClear();
  }
}

bool SampledAllocations::IsProgramsOwn(JNIEnv* jni, Site& site, const std::string& signature) {
  if (site.native_method == nullptr) {
    const uint32_t expected = site.position.allocates;
    return expected == kAllocatesAnyClass || expected == AllocationKey(signature);
  }
  const Site caller = session().sites().At(jni, 1);
  const bool constructs =
      MethodNameAndDescriptor(jvmti(), site.native_method).first == "newInstance0" &&
      signature != "Ljava/lang/reflect/InvocationTargetException;";
  if (!constructs && caller.position.allocates != kAllocatesAnyClass) return false;
  site = caller;
  return true;
}

void SampledAllocations::OnAllocation(JNIEnv* jni, jthread /*thread*/, jobject object, jclass type,
                                      jlong size) {
  ThreadState& thread = session().threads().Current();
  if (thread.muted > 0) sampling_ = true;
  if (!thread.recording() || !session().live()) return;
  Site site = session().sites().At(jni, 0);
  const std::string signature = ClassSignature(jvmti(), type);
  const bool by_program = IsProgramsOwn(jni, site, signature);
  const Wanted& wanted = by_program ? by_program_ : by_jvm_;
  // In code outside the scope, nothing tells the two kinds apart.
  const bool outside =
      !site.described && site.native_method == nullptr && site.method != MethodId::kNone;
  if (!wanted.event || outside) return;
  session().Record(site, by_program ? RecordId::kObjectAlloc : RecordId::kVmObjectAlloc,
                   {wanted.ids ? session().object_ids().Adopt(object) : ObjectId::kNone,
                    session().classes().IdOf(jni, type), size, signature.starts_with('['),
                    site.method, site.position.offset});
}

}  // namespace startrail
