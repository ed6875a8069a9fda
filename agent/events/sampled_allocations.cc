// Has the JVM report every object that it allocates. That is the step engine's source of
// ObjectAlloc, and the only way to see the objects that the JVM or JNI code makes.
#include <atomic>
#include <string>

#include "agent/core/added_fields.h"
#include "agent/core/allocation_sites.h"
#include "agent/core/session.h"
#include "agent/events/event_sources.h"
#include "agent/jvm/jvmti.h"

namespace startrail {
namespace {

constexpr jsize kFillerBytes = 1024;
constexpr int kMaxFillers = 1 << 16;

class SampledAllocations : public EventSource {
 public:
  using EventSource::EventSource;

  absl::Status Start() override {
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
    capabilities().can_generate_sampled_object_alloc_events = 1;
    callbacks().SampledObjectAlloc = Callback<&SampledAllocations::OnAllocation>;
    if (absl::Status status = Listen(); !status.ok()) return status;
    return jvmti().SetSamplingInterval(0);
  }

  // Sampling starts with a thread's next allocation buffer, so this uses up the main thread's
  // first.
  void OnVmInit(Jni jni) override {
    if (!jvmti()) return;
    const MutedScope own_work(session().threads(), jni);
    for (int i = 0; i < kMaxFillers && !sampling_; ++i) {
      const LocalFrame frame(jni);
      if (jni.NewPrimitiveArray(1, kFillerBytes) == nullptr) return;
    }
  }

 private:
  struct Wanted {
    bool event = false;
    bool ids = false;
  };

  void OnAllocation(Jni jni, jthread /*thread*/, jobject object, jclass type, jlong size) {
    ThreadState& thread = session().threads().Current();
    if (thread.muted > 0) sampling_ = true;
    if (!thread.recording() || !session().live()) return;
    Site site = session().sites().At(jni, 0);
    const std::string signature = OrEmpty(jvmti().ClassSignature(type));
    const bool by_program = IsProgramsOwn(jni, site, signature);
    const Wanted& wanted = by_program ? by_program_ : by_jvm_;
    // In code outside the scope, nothing tells the two kinds apart.
    const bool outside = !site.described && !site.native && site.method != MethodId::kNone;
    if (!wanted.event || outside) return;
    session().watched_objects().CatchUp(jni);
    const ClassId class_id = session().classes().IdOf(jni, type);
    session().Record(
        site, by_program ? RecordId::kObjectAlloc : RecordId::kVmObjectAlloc,
        {wanted.ids ? session().object_ids().Adopt(jni, object, class_id) : ObjectId::kNone,
         class_id, size - AddedBytes(jni, type), signature.starts_with('['), site.method,
         site.position.offset});
  }

  // Also moves `site` from a native method that allocates for the program to its caller.
  bool IsProgramsOwn(Jni jni, Site& site, const std::string& signature) {
    if (!site.native) {
      const uint32_t expected = site.position.allocates;
      return expected == kAllocatesAnyClass || expected == kAllocatesIfClone ||
             expected == AllocationKey(signature);
    }
    const Site caller = session().sites().At(jni, 1);
    Classes& classes = session().classes();
    const bool reflected =
        caller.native && classes.HasSignature(caller.method, "invoke0", kReflectiveInvocation);
    const bool clones = (reflected || caller.position.allocates == kAllocatesIfClone) &&
                        classes.HasSignature(site.method, "clone", "()Ljava/lang/Object;");
    const bool constructs =
        classes.HasSignature(
            site.method, "newInstance0",
            "(Ljava/lang/reflect/Constructor;[Ljava/lang/Object;)Ljava/lang/Object;") &&
        signature != "Ljava/lang/reflect/InvocationTargetException;";
    if (!constructs && !clones && caller.position.allocates != kAllocatesAnyClass) return false;
    site = caller;
    return true;
  }

  Wanted by_program_;
  Wanted by_jvm_;
  std::atomic<bool> sampling_ = false;
};

}  // namespace

void AddSampledAllocations(Session& session) { session.Add<SampledAllocations>(); }

}  // namespace startrail
