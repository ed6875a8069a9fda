#include "agent/runtime/opaque_callees.h"

#include <algorithm>

#include "agent/instrument/special_methods.h"
#include "agent/jvm/jvmti.h"
#include "classfile/names.h"

namespace startrail {
namespace {

bool IsFinalInObject(const MemberRef& method) {
  if (method.descriptor == "()V") return method.name == "notify" || method.name == "notifyAll";
  return (method.name == "getClass" && method.descriptor == "()Ljava/lang/Class;") ||
         (method.name == "wait" && method.descriptor == "(J)V");
}

bool Declares(const ClassFile& file, const MemberRef& method) {
  return std::ranges::any_of(file.methods, [&](const Member& own) {
    return file.NameOf(own) == method.name && file.DescriptorOf(own) == method.descriptor;
  });
}

// A call names the class that the source used, which may have inherited the method.
std::string_view LikelyOwner(const ClassFile& caller, Opcode opcode, const MemberRef& callee) {
  if (opcode == Opcode::kInvokedynamic) return {};
  if (opcode == Opcode::kInvokestatic) {
    const bool of_thread = callee.name == "currentThread" || callee.name == "onSpinWait";
    return of_thread && callee.owner == caller.name() && !Declares(caller, callee)
               ? "java/lang/Thread"
               : callee.owner;
  }
  if (IsFinalInObject(callee)) return "java/lang/Object";
  const Trait trait = TraitToReach(callee.name, callee.descriptor);
  if (trait == kNoTrait) return callee.owner;
  if (opcode == Opcode::kInvokespecial && callee.owner != "java/lang/Object" &&
      callee.owner != caller.pool.ClassName(caller.super_class)) {
    return {};
  }
  // The most frequent of the final classes with a hashCode of their own.
  if (callee.owner == "java/lang/String") return {};
  return trait == kInheritsGet ? "java/lang/ref/Reference" : "java/lang/Object";
}

}  // namespace

OpaqueCallees::OpaqueCallees(Session& session, ForeignFrames& frames)
    : session_(session),
      frames_(frames),
      image_(JdkImage::Open(OrEmpty(session.classes().jvmti().SystemProperty("java.home")))) {
  if (!image_ && ProbeSelection::Of(session.spec()).calls) {
    const char* const effect =
        "opaque methods and the native methods of their classes have no entries or exits";
    session.Lacks("the JDK's class files", effect);
    session.Untraced("native", effect);
  }
}

OpaqueCallees::Owner& OpaqueCallees::Read(std::string_view name) {
  if (const auto known = owners_.find(name); known != owners_.end()) return known->second;
  Owner& owner = owners_[std::string(name)];
  if (image_) owner.bytes = image_->ReadBaseClass(name);
  absl::StatusOr<ClassFile> parsed = ParseClassFile(owner.bytes);
  if (!parsed.ok()) return owner;
  const ClassFile& file = owner.file.emplace(*std::move(parsed));
  for (size_t i = 0; i < file.methods.size(); ++i) {
    const Member& method = file.methods[i];
    if (TreatmentOf(file, method, /*privileged=*/true) == Treatment::kOpaque) {
      owner.methods.emplace(std::pair(file.NameOf(method), file.DescriptorOf(method)), Method{i});
    }
  }
  return owner;
}

const OpaqueCallee* OpaqueCallees::Find(const ClassFile& caller, Opcode opcode,
                                        const MemberRef& callee) {
  return Find({LikelyOwner(caller, opcode, callee), callee.name, callee.descriptor});
}

const OpaqueCallee* OpaqueCallees::Find(const MemberRef& callee) {
  const std::string_view owner_name = callee.owner;
  if (!HasOpaqueCallees(owner_name)) return nullptr;
  const std::lock_guard lock(mutex_);
  Owner& owner = Read(owner_name);
  const auto found = owner.methods.find({callee.name, callee.descriptor});
  if (found == owner.methods.end() || !owner.file) return nullptr;
  std::optional<OpaqueCallee>& known = found->second.callee;
  if (!known) {
    // The JVM will show the same bytes, and so get the same ids.
    if (!owner.declaration) {
      owner.declaration =
          session_.classes().Declare(Jni(), nullptr, *owner.file, owner.bytes, /*hidden=*/false);
    }
    const ForeignMethod method =
        frames_.Describe(owner.declaration->Method(found->second.index), callee);
    known = {method.first_token, TraitToReach(callee.name, callee.descriptor),
             IsInstant(owner_name, callee.name), method.slow};
  }
  return known->first_token == 0 ? nullptr : &*known;
}

bool OpaqueCallees::Includes(const MemberRef& method) {
  if (!HasOpaqueCallees(method.owner)) return false;
  const std::lock_guard lock(mutex_);
  const Owner& owner = Read(method.owner);
  return !owner.file || owner.methods.contains({method.name, method.descriptor});
}

}  // namespace startrail
