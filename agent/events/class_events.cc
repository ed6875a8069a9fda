#include "agent/events/class_events.h"

#include <string>

#include "agent/core/engine_needs.h"
#include "agent/core/jvm_handles.h"
#include "agent/core/session.h"
#include "proto/varint.h"

namespace startrail {

absl::Status ClassEvents::Start() {
  needs_class_files_ = NeedsEngine(session().spec()) && !session().late();
  // Needed under any spec, to tie classes to their class files and to forget them in the end.
  jvmtiEventCallbacks loads{};
  loads.ClassLoad = Callback<&ClassEvents::OnLoad>;
  if (absl::Status status = Listen(jvmtiCapabilities{}, loads); !status.ok()) return status;
  jvmtiEventCallbacks frees{};
  frees.ObjectFree = Callback<&ClassEvents::OnFree>;
  return Listen(session().classes().jvmti(), frees);
}

// The first classes are loaded before there can be events.
void ClassEvents::OnVmInit(JNIEnv* jni) {
  const LocalFrame frame(jni, 1 << 15);
  JvmtiMemory<jclass> loaded(jvmti());
  jvmti()->GetLoadedClasses(loaded.count_out(), loaded.out());
  for (jclass type : loaded.items()) Announce(jni, type);
}

// The JVM holds frees back until it has time for them, or until the event is disabled.
void ClassEvents::OnVmDeath(JNIEnv* /*jni*/) {
  if (jvmti() == nullptr) return;
  jvmti()->SetEventNotificationMode(JVMTI_DISABLE, JVMTI_EVENT_OBJECT_FREE, nullptr);
}

void ClassEvents::OnLoad(JNIEnv* jni, jthread /*thread*/, jclass type) { Announce(jni, type); }

void ClassEvents::Announce(JNIEnv* jni, jclass type) {
  if (ClassSignature(jvmti(), type) == kProbesClassSignature) return;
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
  session().Record(needs_class_files_ ? session().sites().At(jni, 0) : Site(), RecordId::kClassLoad,
                   {session().recorder().Now(), loaded->id, loaded->name, summary.source_name,
                    summary.interfaces, summary.methods, methods, summary.static_fields,
                    summary.statics, summary.instance_fields, summary.instances});
}

void ClassEvents::OnFree(jlong tag) {
  const ClassId id = session().classes().Unloaded(tag);
  Recorder& recorder = session().recorder();
  if (id != ClassId::kNone) recorder.Emit(RecordId::kClassUnload, {recorder.Now(), id});
}

}  // namespace startrail
