#include "agent/core/agent_thread.h"

#include <memory>
#include <utility>

#include "agent/core/jvm_handles.h"

namespace startrail {
namespace {

using Body = std::function<void(JNIEnv*)>;

constexpr std::string_view kNamePrefix = "Startrail agent: ";

void JNICALL Run(jvmtiEnv* /*jvmti*/, JNIEnv* jni, void* body) {
  (*std::unique_ptr<Body>(static_cast<Body*>(body)))(jni);
}

// Null, with an exception pending, on failure.
jthread NewThread(JNIEnv* jni, jthreadGroup group, const std::string& name) {
  jclass type = jni->FindClass("java/lang/Thread");
  if (type == nullptr) return nullptr;
  jmethodID constructor =
      jni->GetMethodID(type, "<init>", "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V");
  if (constructor == nullptr) return nullptr;
  jstring text = jni->NewStringUTF(name.c_str());
  return text == nullptr ? nullptr : jni->NewObject(type, constructor, group, text);
}

}  // namespace

absl::Status StartAgentThread(jvmtiEnv* jvmti, JNIEnv* jni, const std::string& purpose, Body body) {
  const LocalFrame frame(jni);
  JvmtiMemory<jthreadGroup> groups(jvmti);
  jvmtiError error = jvmti->GetTopThreadGroups(groups.count_out(), groups.out());
  if (error != JVMTI_ERROR_NONE) return ToStatus(jvmti, error, "find the system thread group");
  jthread thread = NewThread(jni, groups.items().front(), std::string(kNamePrefix) + purpose);
  if (jni->ExceptionCheck() != JNI_FALSE) {
    jni->ExceptionClear();
    return absl::ResourceExhaustedError("cannot make a thread: the Java heap is full");
  }
  auto* handed_over = new Body(std::move(body));
  error = jvmti->RunAgentThread(thread, Run, handed_over, JVMTI_THREAD_NORM_PRIORITY);
  if (error != JVMTI_ERROR_NONE) delete handed_over;
  return ToStatus(jvmti, error, "start a thread");
}

bool IsAgentThreadName(std::string_view name) { return name.starts_with(kNamePrefix); }

}  // namespace startrail
