#include "agent/jvm/invocation.h"

#include <atomic>

#include "agent/jvm/jvmti.h"

namespace startrail {
namespace {

JNIInvokeInterface_ original_invocation;
std::atomic<void (*)(Jni)> after_attach = nullptr;
std::atomic<void (*)()> after_failed_destroy = nullptr;

template <auto kFunction>
jint JNICALL Attach(JavaVM* vm, void** env, void* arguments) {
  void* before = nullptr;
  const bool attached = original_invocation.GetEnv(vm, &before, JNI_VERSION_1_8) == JNI_OK;
  const jint result = (original_invocation.*kFunction)(vm, env, arguments);
  const auto action = after_attach.load();
  if (result == JNI_OK && !attached && action != nullptr) action(static_cast<JNIEnv*>(*env));
  return result;
}

jint JNICALL Destroy(JavaVM* vm) {
  const jint result = original_invocation.DestroyJavaVM(vm);
  const auto action = after_failed_destroy.load();
  if (result != JNI_OK && action != nullptr && !CurrentJni(vm)) action();
  return result;
}

void Intercept(JavaVM* vm) {
  [[maybe_unused]] static const JNIInvokeInterface_* const once = [&] {
    auto* replaced = new JNIInvokeInterface_(original_invocation = *vm->functions);
    replaced->AttachCurrentThread = Attach<&JNIInvokeInterface_::AttachCurrentThread>;
    replaced->AttachCurrentThreadAsDaemon =
        Attach<&JNIInvokeInterface_::AttachCurrentThreadAsDaemon>;
    replaced->DestroyJavaVM = Destroy;
    return vm->functions = replaced;
  }();
}

}  // namespace

void AfterAttach(JavaVM* vm, void (*action)(Jni)) {
  after_attach = action;
  Intercept(vm);
}

void AfterFailedDestroy(JavaVM* vm, void (*action)()) {
  after_failed_destroy = action;
  Intercept(vm);
}

}  // namespace startrail
