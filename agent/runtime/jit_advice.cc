#include "agent/runtime/jit_advice.h"

#include "agent/hotspot/vm/vm_flags.h"

namespace startrail {

JitAdvice::JitAdvice(Session& session)
    : session_(session), boot_classes_(BootClassList::Find(session.structs())) {
  // Graal knows its intrinsics by name, whatever HotSpot's record says.
  if (VmFlags(session.structs()).GetBool("UseJVMCICompiler") == true) return;
  metadata_ = MethodMetadata::Find(session.structs(), session.java_version());
}

void JitAdvice::Add(ClassId id, std::string_view internal_name, ForClass advice) {
  if (advice.empty()) return;
  if (!session_.live() && std::this_thread::get_id() == first_thread_)
    waiting_at_start_[std::string(internal_name)] = advice;
  const std::lock_guard lock(mutex_);
  waiting_[id] = std::move(advice);
}

void JitAdvice::Apply(Jni jni, jclass type) {
  const Jvmti jvmti = session_.jvmti();
  if ((jvmti.ClassStatus(type).value_or(0) & JVMTI_CLASS_STATUS_PREPARED) == 0) return;
  const ClassId id = session_.classes().IdOf(jni, type);
  std::unique_lock lock(mutex_);
  const auto advised = waiting_.extract(id);
  lock.unlock();
  if (advised.empty() || !metadata_) return;
  for (jmethodID method : OrEmpty(jvmti.ClassMethods(type))) {
    if (const std::optional<MemberInfo> info = jvmti.DescribeMethod(method))
      Apply(MethodMetadata::RecordOf(method), advised.mapped(), info->name, info->descriptor);
  }
}

void JitAdvice::ApplyWhileStarting() {
  if (std::this_thread::get_id() != first_thread_ || waiting_at_start_.empty() || !boot_classes_)
    return;
  for (const Address type : boot_classes_->TakeNew()) {
    const auto advised = waiting_at_start_.find(boot_classes_->NameOf(type));
    if (advised == waiting_at_start_.end()) continue;
    for (const Address method : boot_classes_->MethodsOf(type)) {
      const RunningMethod read = boot_classes_->methods().Read(method);
      Apply(method, advised->second, read.name, read.descriptor);
    }
    waiting_at_start_.erase(advised);
  }
}

void JitAdvice::Apply(Address method, const ForClass& advice, std::string_view name,
                      std::string_view descriptor) const {
  const auto found = advice.find({std::string(name), std::string(descriptor)});
  if (found == advice.end() || !metadata_) return;
  if (found->second.forget_intrinsic) metadata_->ForgetIntrinsic(method);
  if (found->second.keep_from_c1) metadata_->KeepFromC1(method);
}

}  // namespace startrail
