#include "agent/jvm/other_agents.h"

#include <algorithm>
#include <span>

namespace startrail {
namespace {

using JvmtiFunctions = jvmtiInterface_1_;

JavaVM* java_vm = nullptr;
AgentObserver* observer = nullptr;
const JvmtiFunctions* original_jvmti = nullptr;

bool IsHidden(jclass type) {
  jclass hidden = observer->HiddenClass();
  return hidden != nullptr && CurrentJni(java_vm).IsSame(type, hidden);
}

jvmtiError WithoutHidden(jvmtiError error, jint* count, jclass* const* classes) {
  if (error != JVMTI_ERROR_NONE) return error;
  // -Xcheck:jni would count the JVM's references as ours.
  CurrentJni(java_vm).AnnounceLocals(*count);
  *count = static_cast<jint>(std::remove_if(*classes, *classes + *count, IsHidden) - *classes);
  return error;
}

jvmtiError JNICALL GetLoadedClasses(jvmtiEnv* env, jint* count, jclass** classes) {
  return WithoutHidden(original_jvmti->GetLoadedClasses(env, count, classes), count, classes);
}

jvmtiError JNICALL GetClassLoaderClasses(jvmtiEnv* env, jobject loader, jint* count,
                                         jclass** classes) {
  return WithoutHidden(original_jvmti->GetClassLoaderClasses(env, loader, count, classes), count,
                       classes);
}

jvmtiError JNICALL IsModifiableClass(jvmtiEnv* env, jclass type, jboolean* modifiable) {
  const jvmtiError error = original_jvmti->IsModifiableClass(env, type, modifiable);
  if (error == JVMTI_ERROR_NONE && IsHidden(type)) *modifiable = JNI_FALSE;
  return error;
}

jclass ClassIn(jclass type) { return type; }
jclass ClassIn(const jvmtiClassDefinition& definition) { return definition.klass; }

template <auto kFunction, typename Item>
jvmtiError JNICALL Redefine(jvmtiEnv* env, jint count, const Item* items) {
  const std::span all(items, items == nullptr ? 0 : std::max(count, 0));
  if (std::ranges::any_of(all, [](const Item& item) { return IsHidden(ClassIn(item)); })) {
    return JVMTI_ERROR_UNMODIFIABLE_CLASS;
  }
  const jvmtiError error = (original_jvmti->*kFunction)(env, count, items);
  if (error != JVMTI_ERROR_NONE) return error;
  for (const Item& item : all) observer->OnRedefined(CurrentJni(java_vm), ClassIn(item));
  return error;
}

jvmtiError JNICALL AddCapabilities(jvmtiEnv* env, const jvmtiCapabilities* wanted) {
  jvmtiCapabilities before = jvmtiCapabilities();
  const bool known = original_jvmti->GetCapabilities(env, &before) == JVMTI_ERROR_NONE;
  const jvmtiError error = original_jvmti->AddCapabilities(env, wanted);
  if (known && error == JVMTI_ERROR_NONE &&
      wanted->can_retransform_classes > before.can_retransform_classes) {
    observer->OnNewTransformer();
  }
  return error;
}

jvmtiError JNICALL GetObjectSize(jvmtiEnv* env, jobject object, jlong* size) {
  const jvmtiError error = original_jvmti->GetObjectSize(env, object, size);
  if (error == JVMTI_ERROR_NONE) *size = observer->ShownSize(CurrentJni(java_vm), object, *size);
  return error;
}

template <auto kFunction, typename... Result>
jvmtiError JNICALL DropFrame(jvmtiEnv* env, jthread thread, Result... result) {
  jvmtiFrameInfo frame{};
  const bool found = original_jvmti->GetFrameLocation(env, thread, 0, &frame.method,
                                                      &frame.location) == JVMTI_ERROR_NONE;
  const jvmtiError error = (original_jvmti->*kFunction)(env, thread, result...);
  if (found && error == JVMTI_ERROR_NONE)
    observer->OnFrameDropped(CurrentJni(java_vm), thread, frame);
  return error;
}

jvmtiError JNICALL StopThread(jvmtiEnv* env, jthread thread, jobject exception) {
  observer->OnStopping(CurrentJni(java_vm), thread, exception);
  return original_jvmti->StopThread(env, thread, exception);
}

}  // namespace

absl::Status InterceptOtherAgents(JavaVM* vm, AgentObserver& new_observer) {
  jvmtiEnv* env = nullptr;
  if (vm->GetEnv(reinterpret_cast<void**>(&env), JVMTI_VERSION_11) != JNI_OK) {
    return absl::FailedPreconditionError("cannot get a JVMTI environment");
  }
  auto& shared = const_cast<JvmtiFunctions&>(*env->functions);
  ExemptFromInterception(env);
  env->DisposeEnvironment();
  java_vm = vm;
  observer = &new_observer;
  shared.GetLoadedClasses = GetLoadedClasses;
  shared.GetClassLoaderClasses = GetClassLoaderClasses;
  shared.IsModifiableClass = IsModifiableClass;
  shared.RetransformClasses = Redefine<&JvmtiFunctions::RetransformClasses>;
  shared.RedefineClasses = Redefine<&JvmtiFunctions::RedefineClasses>;
  shared.AddCapabilities = AddCapabilities;
  shared.GetObjectSize = GetObjectSize;
  shared.PopFrame = DropFrame<&JvmtiFunctions::PopFrame>;
  shared.ForceEarlyReturnObject = DropFrame<&JvmtiFunctions::ForceEarlyReturnObject>;
  shared.ForceEarlyReturnInt = DropFrame<&JvmtiFunctions::ForceEarlyReturnInt>;
  shared.ForceEarlyReturnLong = DropFrame<&JvmtiFunctions::ForceEarlyReturnLong>;
  shared.ForceEarlyReturnFloat = DropFrame<&JvmtiFunctions::ForceEarlyReturnFloat>;
  shared.ForceEarlyReturnDouble = DropFrame<&JvmtiFunctions::ForceEarlyReturnDouble>;
  shared.ForceEarlyReturnVoid = DropFrame<&JvmtiFunctions::ForceEarlyReturnVoid>;
  shared.StopThread = StopThread;
  return absl::OkStatus();
}

void ExemptFromInterception(jvmtiEnv* env) {
  static const JvmtiFunctions* const first_seen = original_jvmti =
      new JvmtiFunctions(*env->functions);
  env->functions = first_seen;
}

}  // namespace startrail
