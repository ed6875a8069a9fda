#include "agent/runtime/identity_hashes.h"

#include <algorithm>
#include <array>
#include <string>

#include "agent/hotspot/vm/boot_class.h"
#include "base/checksum.h"
#include "classfile/names.h"

namespace startrail {
namespace {

constinit const BootField kOrdinal(kEnumClass, "ordinal", "I");
constinit const BootField kSecondarySeed(kThreadClass, "threadLocalRandomSecondarySeed", "I");

// A native method gets no pointer of its own.
IdentityHashes* identity_hashes = nullptr;

uint64_t Combine(uint64_t first, uint64_t second) {
  const std::array both = {first, second};
  return ChecksumOf({reinterpret_cast<const char*>(both.data()), sizeof both});
}

HashSequence& SequenceOf(ThreadState& thread) {
  return thread.hashes.empty() ? thread.hashes.emplace_back() : thread.hashes.back();
}

}  // namespace

void IdentityHashes::Wrap(NativeWrappers& wrappers) {
  identity_hashes = this;
  if (own_function_ == nullptr) return;
  wrappers.WrapFunction(own_function_, &HashCode);
  static decltype(&IdentityHashCode) unused_original = nullptr;
  wrappers.Wrap("Ljava/lang/System;", "identityHashCode", "(Ljava/lang/Object;)I",
                &IdentityHashCode, &unused_original);
  // From JDK 21, a tag gives its object a hash.
  session_.classes().before_tag = [this](Jni jni, jclass type) {
    if (live_) HashOf(jni, type);
  };
}

void IdentityHashes::GoLive(Jni jni) {
  const MutedScope own_work(session_.threads(), jni);
  generator_ = HashGenerator::Find(session_.structs(), session_.jvmti(), jni);
  live_ = generator_ && kOrdinal.Get(jni) != nullptr && kClassClass.Get(jni) != nullptr;
  if (live_) return;
  session_.recorder().Emit(
      RecordId::kFlagChanged,
      {"repeatable", "but for identity hashes, which this JVM makes another way"});
}

jint IdentityHashes::HashCode(Jni jni, jobject object) {
  std::optional<jint> hash;
  identity_hashes->session_.Contained([&] { hash = identity_hashes->HashOf(jni, object); });
  return hash ? *hash : identity_hashes->own_function_(jni, object);
}

jint IdentityHashes::IdentityHashCode(Jni jni, jclass /*system*/, jobject object) {
  return HashCode(jni, object);
}

jint IdentityHashes::HashOf(Jni jni, jobject object) {
  if (!live_ || object == nullptr) return own_function_(jni, object);
  jni.SatisfyJniCheck();
  // Classes and enum constants outlive a test, so theirs must not depend on which one asks first.
  if (jni.IsInstance(object, kClassClass.Get(jni)))
    return generator_->HashOf(jni, object, KeyOf(static_cast<jclass>(object))).value;
  const LocalFrame frame(jni);
  const uint64_t key = KeyOf(jni.ClassOf(object));
  if (jni.IsInstance(object, kEnumClass.Get(jni))) {
    const jint ordinal = jni.IntField(object, kOrdinal.Get(jni)).value_or(0);
    return generator_->HashOf(jni, object, Combine(key, ordinal)).value;
  }
  // Each class has its own count, so that the objects which class loading hashes shift no others.
  HashSequence& sequence = SequenceOf(session_.threads().Current());
  uint64_t& drawn = sequence.drawn[key];
  const auto [value, is_new] = generator_->HashOf(jni, object, Combine(sequence.seed ^ key, drawn));
  drawn += is_new ? 1 : 0;
  return value;
}

uint64_t IdentityHashes::KeyOf(jclass type) const {
  const std::string name = OrEmpty(session_.jvmti().ClassSignature(type));
  // A hidden class's address follows a dot.
  return ChecksumOf(name.substr(0, std::min(name.find('.'), StartOfGeneratedName(name))));
}

void IdentityHashes::StartTest(Jni jni, ThreadState& thread, int32_t seed) {
  uint64_t run = 0;
  if (seed % 2 != 0) {
    const std::lock_guard lock(mutex_);
    run = test_runs_[seed]++;
  }
  Restart(jni, SequenceOf(thread), Combine(seed, run));
}

uint64_t IdentityHashes::SeedFor(Jni jni, ThreadState& thread, jobject task) {
  HashOf(jni, task);
  const LocalFrame frame(jni);
  const uint64_t key = ~KeyOf(jni.ClassOf(task));
  HashSequence& sequence = SequenceOf(thread);
  return Combine(sequence.seed ^ key, sequence.drawn[key]++);
}

void IdentityHashes::StartTask(Jni jni, ThreadState& thread, std::optional<uint64_t> seed) {
  HashSequence& outer = SequenceOf(thread);
  const uint64_t own = seed ? *seed : Combine(outer.seed, outer.drawn[0]++);
  Restart(jni, thread.hashes.emplace_back(), own);
}

void IdentityHashes::EndTask(ThreadState& thread) {
  if (!thread.hashes.empty()) thread.hashes.pop_back();
}

void IdentityHashes::Restart(Jni jni, HashSequence& sequence, uint64_t seed) {
  sequence = {seed};
  // A skip list takes the heights of its nodes from this. Zero would mean that it is not set.
  const LocalFrame frame(jni);
  jni.SetField(session_.jvmti().CurrentThread(), kSecondarySeed.Get(jni),
               static_cast<jint>(seed | 1));
}

}  // namespace startrail
