// Records the loading and unloading of classes.
#include <string>
#include <tuple>

#include "agent/core/engine_needs.h"
#include "agent/core/session.h"
#include "agent/events/event_sources.h"
#include "agent/jvm/jvmti.h"
#include "base/varint.h"

namespace startrail {
namespace {

class ClassEvents : public EventSource {
 public:
  using EventSource::EventSource;

  absl::Status Start() override {
    needs_class_files_ = NeedsEngine(session().spec()) && !session().late();
    // Needed under any spec, to tie classes to their class files and to forget them in the end.
    callbacks().ClassLoad = Callback<&ClassEvents::OnLoad>;
    callbacks().ClassPrepare = Callback<&ClassEvents::OnPrepare>;
    if (absl::Status status = Listen(); !status.ok()) return status;
    jvmtiEventCallbacks frees{};
    frees.ObjectFree = Callback<&ClassEvents::OnFree>;
    return Listen(session().classes().jvmti(), frees);
  }

  // The first classes are loaded before there can be events.
  void OnVmInit(Jni jni) override { AnnounceAll(jni); }

  void OnVmDeath(Jni jni) override {
    if (!jvmti()) return;
    // Whatever kept the JVM from sending a class's events, the trace says that the class was there.
    if (jni) AnnounceAll(jni);
    // The JVM holds frees back until it has time for them, or until the event is disabled.
    jvmti().SetEnabled(JVMTI_EVENT_OBJECT_FREE, false).IgnoreError();
  }

 private:
  void OnPrepare(Jni /*jni*/, jthread /*thread*/, jclass type) {
    // Listing them makes the ids. It fails for a class that has not been prepared, which cannot
    // run.
    if (session().sites().needs_method_ids()) std::ignore = jvmti().ClassMethods(type);
  }

  void OnFree(jlong tag) {
    const ClassId id = session().classes().Unloaded(tag);
    Recorder& recorder = session().recorder();
    if (id != ClassId::kNone) recorder.Emit(RecordId::kClassUnload, {recorder.Now(), id});
  }

  void AnnounceAll(Jni jni) {
    const LocalFrame frame(jni, 1 << 15);
    const std::vector<jclass> loaded = OrEmpty(jvmti().LoadedClasses());
    jni.AnnounceLocals(loaded.size());
    for (jclass type : loaded) {
      OnLoad(jni, nullptr, type);
      OnPrepare(jni, nullptr, type);
    }
  }

  void OnLoad(Jni jni, jthread /*thread*/, jclass type) {
    if (OrEmpty(jvmti().ClassSignature(type)) == kProbesClassSignature) return;
    const std::optional<LoadedClass> loaded = session().classes().TakeNewlyLoaded(jni, type);
    if (!loaded || !session().spec().scope.MayCoverClass(loaded->name)) return;
    if (needs_class_files_ && !loaded->has_class_file) {
      session().Untraced(loaded->id, MethodId::kNone, loaded->hidden ? "hidden" : "unseen",
                         "the JVM defined it without showing its class file");
    }
    const ClassSummary& summary = loaded->summary;
    std::string methods;
    for (uint64_t i = 0; i < summary.methods; ++i) {
      AppendVarint(methods, static_cast<uint64_t>(summary.first_method) + i);
    }
    session().Record(needs_class_files_ ? session().sites().At(jni, 0) : Site(),
                     RecordId::kClassLoad,
                     {session().recorder().Now(), loaded->id, loaded->name, summary.source_name,
                      summary.interfaces, summary.methods, methods, summary.static_fields,
                      summary.statics, summary.instance_fields, summary.instances});
  }

  bool needs_class_files_ = false;
};

}  // namespace

void AddClassEvents(Session& session) { session.Add<ClassEvents>(); }

}  // namespace startrail
