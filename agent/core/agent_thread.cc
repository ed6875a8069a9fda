#include "agent/core/agent_thread.h"

#include <array>
#include <memory>
#include <utility>

#include "agent/hotspot/vm/boot_class.h"

namespace startrail {
namespace {

using Body = std::function<void(Jni)>;

constexpr std::string_view kNamePrefix = "Startrail agent: ";

void JNICALL Run(Jvmti::Pointer /*jvmti*/, Jni::Pointer jni, void* body) {
  (*std::unique_ptr<Body>(static_cast<Body*>(body)))(jni);
}

jthread NewThread(Jni jni, jthreadGroup group, const std::string& name) {
  jclass type = kThreadClass.Get(jni);
  jstring text = jni.NewString(name);
  if (text == nullptr) return nullptr;
  return jni.NewObject(type,
                       jni.MethodId(type, "<init>", "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V"),
                       std::array{jvalue{.l = group}, jvalue{.l = text}});
}

}  // namespace

absl::Status StartAgentThread(Jvmti jvmti, Jni jni, const std::string& purpose, Body body) {
  const LocalFrame frame(jni);
  const std::vector<jthreadGroup> groups = OrEmpty(jvmti.TopThreadGroups());
  if (groups.empty()) return absl::UnavailableError("cannot make a thread: the JVM has ended");
  jthread thread = NewThread(jni, groups.front(), std::string(kNamePrefix) + purpose);
  if (thread == nullptr)
    return absl::ResourceExhaustedError("cannot make a thread: the Java heap is full");
  auto* handed_over = new Body(std::move(body));
  absl::Status status = jvmti.RunAgentThread(thread, Run, handed_over);
  if (!status.ok()) delete handed_over;
  return status;
}

bool IsAgentThreadName(std::string_view name) { return name.starts_with(kNamePrefix); }

}  // namespace startrail
