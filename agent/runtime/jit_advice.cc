#include "agent/runtime/jit_advice.h"

#include "agent/hotspot/vm/vm_flags.h"

namespace startrail {

JitAdvice::JitAdvice(Session& session)
    : session_(session),
      classes_(session.structs(), session.classes().jvmti()),
      boot_classes_(BootClassList::Find(session.structs())) {
  // Graal knows its intrinsics by name, whatever HotSpot's record says.
  if (VmFlags(session.structs()).GetBool("UseJVMCICompiler") == true) return;
  if (classes_.described() && boot_classes_)
    metadata_ = MethodMetadata::Find(session.structs(), session.java_version());
  if (!metadata_) session.Lacks("its records of methods", "intrinsics show without instructions");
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
  if (const auto methods = classes_.Methods(jni, type)) return Apply(*methods, advised.mapped());
  const char* const effect = "intrinsics lose their events once their callers are compiled";
  if (!has_failed_.exchange(true)) session_.Lacks("its records of classes", effect);
  session_.Untraced(id, MethodId::kNone, "intrinsics", effect);
}

void JitAdvice::ApplyWhileStarting() {
  if (std::this_thread::get_id() != first_thread_ || waiting_at_start_.empty() || !boot_classes_)
    return;
  for (const Address type : boot_classes_->TakeNew()) {
    const auto advised = waiting_at_start_.find(boot_classes_->NameOf(type));
    if (advised == waiting_at_start_.end()) continue;
    Apply(boot_classes_->MethodsOf(type), advised->second);
    waiting_at_start_.erase(advised);
  }
}

void JitAdvice::Apply(std::span<const Address> methods, const ForClass& advice) const {
  if (!metadata_ || !boot_classes_) return;
  for (const Address method : methods) {
    const RunningMethod read = boot_classes_->methods().Read(method);
    const auto found = advice.find({std::string(read.name), std::string(read.descriptor)});
    if (found == advice.end()) continue;
    if (found->second.forget_intrinsic) metadata_->ForgetIntrinsic(method);
    if (found->second.keep_from_c1) metadata_->KeepFromC1(method);
  }
}

}  // namespace startrail
