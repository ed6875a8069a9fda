#include "agent/loading/class_hook.h"

#include <atomic>
#include <utility>

#include "agent/core/engine_needs.h"
#include "agent/core/jdk_classes.h"
#include "agent/core/session.h"
#include "agent/hotspot/vm/class_sharing.h"

namespace startrail {
namespace {

std::atomic<bool> hook_taken = false;

constexpr std::string_view kProbesName =
    kProbesClassSignature.substr(1, kProbesClassSignature.size() - 2);

// True of our output, when another tool sends it round again.
bool KnowsProbes(const ClassFile& file) {
  for (size_t index = 1; index < file.pool.size(); ++index) {
    if (file.pool.ClassName(index) == kProbesName) return true;
  }
  return false;
}

}  // namespace

absl::Status ClassHook::Start() {
  if (!NeedsClassFiles(session().spec())) return absl::OkStatus();
  if (hook_taken.exchange(true)) {
    return absl::FailedPreconditionError(
        "the agent is given twice, perhaps once in JAVA_TOOL_OPTIONS, and only one copy can trace "
        "the program's code");
  }
  WrapHiddenClassDefinition(*this, wrappers_);
  if (TurnClassSharingOff(session().structs()))
    session().recorder().Emit(RecordId::kFlagChanged, {"UseSharedSpaces", "false"});
  capabilities().can_generate_all_class_hook_events = 1;
  capabilities().can_generate_early_class_hook_events = 1;
  // This puts the hook after those of all agents that lack it.
  capabilities().can_retransform_classes = 1;
  callbacks().ClassFileLoadHook = Callback<&ClassHook::OnLoad>;
  absl::Status status = Listen();
  listening_ = jvmti();
  return status;
}

// The JVM calls environments in the order in which they were made. A class that is loading
// meanwhile may come to both, and is left alone the second time.
void ClassHook::MoveLast() {
  const std::lock_guard lock(move_mutex_);
  Environments& environments = session().environments();
  const absl::StatusOr<Jvmti> last =
      environments.Create(capabilities(), /*early=*/true, /*open=*/false);
  absl::Status status = last.status();
  if (last.ok()) status = environments.Enable(*last, callbacks(), *this);
  if (status.ok()) {
    const Jvmti old = std::exchange(listening_, *last);
    status =
        old == jvmti() ? old.SetEnabled(JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, false) : old.Dispose();
  }
  if (!status.ok() && jvmti().IsLive())
    session().recorder().Emit(
        RecordId::kLost,
        {"other-agent", "its code may go untraced: " + std::string(status.message()), 0});
}

ClassHook::Result ClassHook::Process(Jni jni, jobject loader, const char* name,
                                     std::string_view bytes, bool hidden) {
  if (loader == nullptr && name != nullptr && name == kProbesName) {
    // When the agent has this class transformed again, no other agent's change to it may last.
    if (!probes_class_.empty()) return {false, ClassId::kNone, probes_class_};
    probes_class_ = bytes;
    return {};
  }
  absl::StatusOr<ClassFile> file = ParseClassFile(bytes);
  if (!file.ok()) {
    const ClassId id =
        name == nullptr ? ClassId::kNone : session().classes().DeclareName(jni, loader, name);
    session().Untraced(id, MethodId::kNone, "malformed", std::string(file.status().message()));
    return {};
  }
  if (KnowsProbes(*file)) return {false, ClassId::kNone, std::nullopt, /*had_probes=*/true};
  const IncomingClass incoming{session().classes().Declare(jni, loader, *file, bytes, hidden),
                               IsPrivilegedLoader(jvmti(), jni, loader)};
  Result result{true, incoming.declaration.id, std::nullopt};
  if (handler_ != nullptr && handler_->Handle(*file, incoming)) {
    result.new_bytes = WriteClassFile(*file);
  }
  return result;
}

void ClassHook::OnLoad(Jni jni, jclass redefined, jobject loader, const char* name,
                       jobject /*domain*/, jint length, const unsigned char* bytes,
                       jint* new_length, unsigned char** new_bytes) {
  const Result result = Process(jni, loader, name,
                                {reinterpret_cast<const char*>(bytes), static_cast<size_t>(length)},
                                /*hidden=*/false);
  // As the original of an event class, the JVM keeps what JFR made of our output.
  if (result.had_probes && redefined != nullptr) {
    session().Untraced(session().classes().IdOf(jni, redefined), MethodId::kNone, "other-agent",
                       "it was redefined with its probes in it, and any code added has none");
  }
  if (!result.new_bytes) return;
  unsigned char* replacement = jvmti().Copy(*result.new_bytes);
  if (replacement == nullptr) {
    return session().Untraced(result.id, MethodId::kNone, "no-memory", "it is loaded unchanged");
  }
  *new_bytes = replacement;
  *new_length = static_cast<jint>(result.new_bytes->size());
}

}  // namespace startrail
