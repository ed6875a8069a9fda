// Steers the generator from which HotSpot draws an object's identity hash. Each thread has one: a
// xorshift over four words, which the JVM's tables do not describe.
#pragma once

#include <cstdint>
#include <optional>

#include "agent/hotspot/vm/vm_structs.h"
#include "agent/jvm/jvmti.h"

namespace startrail {

class HashGenerator {
 public:
  using Function = jint (*)(Jni, jobject);
  struct Hash {
    jint value;
    bool is_new;
  };

  // What Object.hashCode calls.
  static Function FunctionOf(const VmStructs& structs) {
    return reinterpret_cast<Function>(structs.Symbol("JVM_IHashCode"));
  }
  // Tries it out on two new arrays. Call it on a platform thread, from VMInit on. Nothing on a JVM
  // that makes its hashes in another way.
  static std::optional<HashGenerator> Find(const VmStructs& structs, Jvmti jvmti, Jni jni);

  // An object that has no hash yet gets one that follows from the seed alone.
  Hash HashOf(Jni jni, jobject object, uint32_t seed) const;

 private:
  HashGenerator(Function function, int64_t offset) : function_(function), offset_(offset) {}

  Function function_;
  int64_t offset_;  // of the four words, from the thread's JNI environment
};

}  // namespace startrail
