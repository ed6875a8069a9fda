// An agent that counts what the JVM says it allocates, and at exit writes allocations.tsv in the
// format of `startrail counts --by allocation`. Exact only with escape analysis off.
#include <jvmti.h>

#include <algorithm>
#include <fstream>
#include <map>
#include <mutex>
#include <string>

namespace {

struct Total {
  jlong objects = 0;
  jlong bytes = 0;
};

struct Totals {
  std::mutex mutex;
  std::map<std::string, Total> by_signature;
};

// Never destroyed: daemon threads may allocate while the process exits.
Totals& totals = *new Totals;

// Leaves primitive types as their letters.
std::string JavaName(const std::string& signature) {
  if (signature.starts_with('[')) return JavaName(signature.substr(1)) + "[]";
  if (!signature.starts_with('L')) return signature;
  std::string name = signature.substr(1, signature.size() - 2);
  std::ranges::replace(name, '/', '.');
  return name;
}

void JNICALL OnAllocation(jvmtiEnv* jvmti, JNIEnv* /*jni*/, jthread /*thread*/, jobject /*object*/,
                          jclass type, jlong size) {
  char* signature = nullptr;
  if (jvmti->GetClassSignature(type, &signature, nullptr) != JVMTI_ERROR_NONE) return;
  const std::lock_guard lock(totals.mutex);
  Total& total = totals.by_signature[signature];
  ++total.objects;
  total.bytes += size;
  jvmti->Deallocate(reinterpret_cast<unsigned char*>(signature));
}

// The main thread is not sampled until its first allocation buffer is retired.
void JNICALL OnInit(jvmtiEnv* jvmti, JNIEnv* /*jni*/, jthread /*thread*/) {
  jvmti->ForceGarbageCollection();
}

void JNICALL OnDeath(jvmtiEnv* /*jvmti*/, JNIEnv* /*jni*/) {
  const std::lock_guard lock(totals.mutex);
  std::ofstream out("allocations.tsv");
  out << "class\tcount\tbytes\n";
  for (const auto& [signature, total] : totals.by_signature) {
    out << JavaName(signature) << '\t' << total.objects << '\t' << total.bytes << '\n';
  }
}

}  // namespace

extern "C" JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM* vm, char* /*options*/, void* /*reserved*/) {
  jvmtiEnv* jvmti = nullptr;
  if (vm->GetEnv(reinterpret_cast<void**>(&jvmti), JVMTI_VERSION_11) != JNI_OK) return JNI_ERR;
  jvmtiCapabilities capabilities{};
  capabilities.can_generate_sampled_object_alloc_events = 1;
  if (jvmti->AddCapabilities(&capabilities) != JVMTI_ERROR_NONE) return JNI_ERR;
  jvmtiEventCallbacks callbacks{};
  callbacks.SampledObjectAlloc = OnAllocation;
  callbacks.VMInit = OnInit;
  callbacks.VMDeath = OnDeath;
  jvmti->SetEventCallbacks(&callbacks, sizeof callbacks);
  jvmti->SetHeapSamplingInterval(0);
  for (const jvmtiEvent event :
       {JVMTI_EVENT_SAMPLED_OBJECT_ALLOC, JVMTI_EVENT_VM_INIT, JVMTI_EVENT_VM_DEATH}) {
    jvmti->SetEventNotificationMode(JVMTI_ENABLE, event, nullptr);
  }
  return JNI_OK;
}
