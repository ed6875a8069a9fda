// Finds the opaque method, if any, that a method handle or reflection is about to call.
#pragma once

#include "agent/core/session.h"
#include "agent/runtime/opaque_callees.h"

namespace startrail {

struct IndirectCallee {
  const OpaqueCallee* opaque = nullptr;  // null unless it is one, and its calls are wanted
  Trait needs = kNoTrait;                // of the receiver's class, for a virtual call to reach it
};

class IndirectCallees {
 public:
  IndirectCallees(Session& session, OpaqueCallees& opaque)
      : jvmti_(session.classes().jvmti()), opaque_(opaque) {}

  // Leaves the answer in the MemberName too, packed for the probes.
  jint OfMemberName(Jni jni, jobject member);
  // Of a java.lang.reflect.Method.
  IndirectCallee OfMethod(Jni jni, jobject method);

 private:
  // Empty unless the class has opaque methods.
  std::string OwnerName(jobject type) const;
  IndirectCallee Find(Jni jni, const std::string& owner, jobject name, jobject parameters,
                      jobject result);

  Jvmti jvmti_;
  OpaqueCallees& opaque_;
};

}  // namespace startrail
