// Records allocations without probes, by having the JVM sample every one.

#include "agent/attach/late_session.h"
#include "agent/core/added_fields.h"
#include "agent/core/session.h"

namespace startrail {
namespace {

class LateAllocations : public EventSource {
 public:
  using EventSource::EventSource;

  absl::Status Start() override {
    const Spec& spec = session().spec();
    with_ids_ = spec.Has(RecordId::kObjectAlloc, "obj_id") || spec.Wants(RecordId::kObjectFree);
    if (!with_ids_ && !spec.Wants(RecordId::kObjectAlloc)) return absl::OkStatus();
    capabilities().can_generate_sampled_object_alloc_events = 1;
    callbacks().SampledObjectAlloc = Callback<&LateAllocations::OnAllocation>;
    // The JVM grants this to one agent at a time.
    if (!Listen().ok()) {
      return absl::FailedPreconditionError(
          "another agent is already sampling this JVM's allocations");
    }
    session().Untraced("attached", kUnseenAllocations);
    return jvmti().SetSamplingInterval(0);
  }

  void OnDetach(Jni /*jni*/) override {
    constexpr jint kDefaultInterval = 512 << 10;
    if (jvmti()) jvmti().SetSamplingInterval(kDefaultInterval).IgnoreError();
  }

 private:
  void OnAllocation(Jni jni, jthread /*thread*/, jobject object, jclass type, jlong size) {
    ThreadState& thread = session().threads().Current();
    const MountedScope mounted(session().threads(), thread);
    if (!thread.recording()) return;
    session().watched_objects().CatchUp(jni);
    const Site site = session().sites().At(jni, 0);
    const bool is_array = (jvmti().ClassStatus(type).value_or(0) & JVMTI_CLASS_STATUS_ARRAY) != 0;
    const ClassId class_id = session().classes().IdOf(jni, type);
    const ObjectId id =
        with_ids_ ? session().object_ids().Adopt(jni, object, class_id) : ObjectId::kNone;
    thread.log->Emit(RecordId::kObjectAlloc, {id, class_id, size - AddedBytes(jni, type), is_array,
                                              site.method, site.position.offset});
  }

  bool with_ids_ = false;
};

}  // namespace

void AddLateAllocations(Session& session) { session.Add<LateAllocations>(); }

}  // namespace startrail
