// An agent that reads stacks with OwnStack and asks JVMTI for the same frames, wherever a class is
// loaded, a lock is contended or an allocation is sampled. At exit it writes frames.txt: how many
// frames it could not read, how many agreed, and then each one that did not.
#include <jvmti.h>

#include <array>
#include <atomic>
#include <fstream>
#include <mutex>
#include <optional>
#include <string>

#include "agent/hotspot/stack/own_stack.h"

namespace {

constexpr int kDepth = 8;
constexpr jint kBytesBetweenSamples = 8192;

struct Findings {
  std::optional<startrail::OwnStack> stack;
  std::atomic<bool> live = false;
  std::atomic<uint64_t> unread = 0;
  std::atomic<uint64_t> agreed = 0;
  std::mutex mutex;
  std::string differences;
};

// Never destroyed: daemon threads may allocate while the process exits.
Findings& findings = *new Findings;

std::string Take(jvmtiEnv* jvmti, char* text) {
  std::string copy = text == nullptr ? "" : text;
  jvmti->Deallocate(reinterpret_cast<unsigned char*>(text));
  return copy;
}

std::string Describe(jvmtiEnv* jvmti, jclass type, const startrail::RunningMethod& method,
                     jlocation length, jlocation location) {
  char* signature = nullptr;
  jvmti->GetClassSignature(type, &signature, nullptr);
  return Take(jvmti, signature) + std::string(method.name) + std::string(method.descriptor) +
         " flags " + std::to_string(method.access_flags) + " at " + std::to_string(location) +
         " of " + std::to_string(length);
}

void Compare(jvmtiEnv* jvmti, JNIEnv* jni, const startrail::OwnFrame& read,
             const jvmtiFrameInfo& asked) {
  jclass type = nullptr;
  char* name = nullptr;
  char* descriptor = nullptr;
  jint flags = 0;
  jlocation first = 0;
  jlocation last = -1;
  jvmti->GetMethodName(asked.method, &name, &descriptor, nullptr);
  jvmti->GetMethodModifiers(asked.method, &flags);
  if (asked.location >= 0) jvmti->GetMethodLocation(asked.method, &first, &last);
  // Last, as the others fail too once the JVM has died.
  if (jvmti->GetMethodDeclaringClass(asked.method, &type) != JVMTI_ERROR_NONE) return;
  const std::string expected = Describe(
      jvmti, type, {Take(jvmti, name), Take(jvmti, descriptor), static_cast<uint16_t>(flags), {}},
      last + 1, asked.location);
  const std::string actual =
      Describe(jvmti, read.type, read.method, std::ssize(read.method.code), read.location);
  if (actual == expected && jni->IsSameObject(type, read.type) != 0) {
    ++findings.agreed;
  } else {
    const std::lock_guard lock(findings.mutex);
    findings.differences += actual + " should be " + expected + "\n";
  }
  jni->DeleteLocalRef(type);
}

void CompareStacks(jvmtiEnv* jvmti, JNIEnv* jni) {
  std::array<jvmtiFrameInfo, kDepth> asked{};
  jint count = 0;
  if (!findings.live ||
      jvmti->GetStackTrace(nullptr, 0, kDepth, asked.data(), &count) != JVMTI_ERROR_NONE) {
    return;
  }
  bool readable = true;  // until the walk meets a native method below the top
  for (int depth = 0; depth < count; ++depth) {
    const bool native = asked[depth].location < 0;
    if (const auto read = findings.stack->At(jni, depth)) {
      Compare(jvmti, jni, *read, asked[depth]);
    } else if (readable) {
      ++findings.unread;
    }
    if (native && depth > 0) readable = false;
  }
  // A walk past the end must come to no harm.
  findings.stack->At(jni, 1 << 20);
}

void JNICALL OnInit(jvmtiEnv* jvmti, JNIEnv* jni, jthread /*thread*/) {
  JavaVM* vm = nullptr;
  jint version = 0;
  jni->GetJavaVM(&vm);
  jvmti->GetVersionNumber(&version);
  findings.stack = startrail::OwnStack::Find(
      startrail::VmStructs(vm), (version & JVMTI_VERSION_MASK_MAJOR) >> JVMTI_VERSION_SHIFT_MAJOR,
      jvmti, jni);
  findings.live = findings.stack.has_value();
}

void JNICALL OnDeath(jvmtiEnv* /*jvmti*/, JNIEnv* /*jni*/) {
  const std::lock_guard lock(findings.mutex);
  std::ofstream("frames.txt") << findings.unread << ' ' << findings.agreed << '\n'
                              << findings.differences;
}

}  // namespace

extern "C" JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM* vm, char* /*options*/, void* /*reserved*/) {
  jvmtiEnv* jvmti = nullptr;
  if (vm->GetEnv(reinterpret_cast<void**>(&jvmti), JVMTI_VERSION_11) != JNI_OK) return JNI_ERR;
  jvmtiCapabilities capabilities{};
  capabilities.can_generate_sampled_object_alloc_events = 1;
  capabilities.can_generate_monitor_events = 1;
  if (jvmti->AddCapabilities(&capabilities) != JVMTI_ERROR_NONE) return JNI_ERR;
  const auto compare = [](jvmtiEnv* own, JNIEnv* jni, auto... /*details*/) {
    CompareStacks(own, jni);
  };
  jvmtiEventCallbacks callbacks{};
  callbacks.SampledObjectAlloc = compare;
  callbacks.ClassLoad = compare;
  callbacks.MonitorContendedEnter = compare;
  callbacks.VMInit = OnInit;
  callbacks.VMDeath = OnDeath;
  jvmti->SetEventCallbacks(&callbacks, sizeof callbacks);
  jvmti->SetHeapSamplingInterval(kBytesBetweenSamples);
  for (const jvmtiEvent event :
       {JVMTI_EVENT_SAMPLED_OBJECT_ALLOC, JVMTI_EVENT_CLASS_LOAD,
        JVMTI_EVENT_MONITOR_CONTENDED_ENTER, JVMTI_EVENT_VM_INIT, JVMTI_EVENT_VM_DEATH}) {
    jvmti->SetEventNotificationMode(JVMTI_ENABLE, event, nullptr);
  }
  return JNI_OK;
}
