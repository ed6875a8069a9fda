// The least that an agent can cost if it relies on JVMTI's callbacks. Its option is `calls`,
// `alloc` or `lifetimes`; the last also tags each object and hears of its death.
#include <jvmti.h>

#include <atomic>
#include <string_view>

namespace {

std::atomic<jlong> last_tag = 0;

template <typename... Arguments>
void JNICALL Ignore(Arguments... /*arguments*/) {}

void JNICALL Tag(jvmtiEnv* jvmti, JNIEnv* /*jni*/, jthread /*thread*/, jobject object,
                 jclass /*type*/, jlong /*size*/) {
  jvmti->SetTag(object, ++last_tag);
}

}  // namespace

extern "C" JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM* vm, char* options, void* /*reserved*/) {
  const std::string_view mode = options == nullptr ? "" : options;
  jvmtiEnv* jvmti = nullptr;
  if (vm->GetEnv(reinterpret_cast<void**>(&jvmti), JVMTI_VERSION_11) != JNI_OK) return JNI_ERR;
  const bool calls = mode == "calls";
  const bool tags = mode == "lifetimes";
  if (!calls && !tags && mode != "alloc") return JNI_ERR;

  jvmtiCapabilities capabilities{};
  capabilities.can_generate_method_entry_events = calls;
  capabilities.can_generate_method_exit_events = calls;
  capabilities.can_generate_sampled_object_alloc_events = !calls;
  capabilities.can_tag_objects = tags;
  capabilities.can_generate_object_free_events = tags;
  if (jvmti->AddCapabilities(&capabilities) != JVMTI_ERROR_NONE) return JNI_ERR;
  jvmtiEventCallbacks callbacks{};
  callbacks.MethodEntry = Ignore;
  callbacks.MethodExit = Ignore;
  callbacks.SampledObjectAlloc = Ignore;
  callbacks.ObjectFree = Ignore;
  if (tags) callbacks.SampledObjectAlloc = Tag;
  jvmti->SetEventCallbacks(&callbacks, sizeof callbacks);
  if (!calls) jvmti->SetHeapSamplingInterval(0);
  // Those for which it has no capability stay off.
  for (const jvmtiEvent event : {JVMTI_EVENT_METHOD_ENTRY, JVMTI_EVENT_METHOD_EXIT,
                                 JVMTI_EVENT_SAMPLED_OBJECT_ALLOC, JVMTI_EVENT_OBJECT_FREE}) {
    jvmti->SetEventNotificationMode(JVMTI_ENABLE, event, nullptr);
  }
  return JNI_OK;
}
