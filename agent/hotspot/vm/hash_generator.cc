#include "agent/hotspot/vm/hash_generator.h"

#include <array>
#include <cstring>

#include "agent/hotspot/vm/java_thread.h"

namespace startrail {
namespace {

using GeneratorWords = std::array<uint32_t, 4>;

constexpr uint32_t kHashMask = 0x7fffffff;

}  // namespace

std::optional<HashGenerator> HashGenerator::Find(const VmStructs& structs, Jvmti jvmti, Jni jni) {
  const LocalFrame frame(jni);
  const Function function = FunctionOf(structs);
  const std::optional<int64_t> jni_offset = JniOffsetInThread(jvmti, jni);
  jobject first = jni.NewPrimitiveArray(1, 0);
  jobject second = jni.NewPrimitiveArray(1, 0);
  if (function == nullptr || !jni_offset || first == nullptr || second == nullptr)
    return std::nullopt;
  // The first word holds the latest hash.
  const auto hash = static_cast<uint32_t>(function(jni, first));
  const char* const end = static_cast<const char*>(jni.address());
  constexpr auto kSize = static_cast<int64_t>(sizeof(GeneratorWords));
  for (int64_t offset = -*jni_offset; offset + kSize <= 0; offset += sizeof(uint32_t)) {
    if ((ReadAt<GeneratorWords>(end + offset).front() & kHashMask) != hash) continue;
    const HashGenerator generator(function, offset);
    constexpr uint32_t kTrial = 0x12345678;
    const bool works = generator.HashOf(jni, second, kTrial).value == (kTrial ^ kTrial >> 19);
    return works ? std::optional(generator) : std::nullopt;
  }
  return std::nullopt;
}

HashGenerator::Hash HashGenerator::HashOf(Jni jni, jobject object, uint32_t seed) const {
  char* const words = static_cast<char*>(jni.address()) + offset_;
  const auto saved = ReadAt<GeneratorWords>(words);
  // A draw mixes the second word into the first, and then replaces it with the third.
  const GeneratorWords steered = {seed, 0, 1, 1};
  std::memcpy(words, &steered, sizeof steered);
  const jint value = function_(jni, object);
  const bool is_new = ReadAt<GeneratorWords>(words) != steered;
  std::memcpy(words, &saved, sizeof saved);
  return {value, is_new};
}

}  // namespace startrail
