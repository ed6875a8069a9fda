#include "agent/loading/native_wrappers.h"

#include <utility>

#include "agent/jvm/jvmti.h"

namespace startrail {

absl::Status NativeWrappers::Start() {
  if (wrappers_.empty() && !on_first_link_ && !link_) return absl::OkStatus();
  capabilities().can_generate_native_method_bind_events = 1;
  callbacks().NativeMethodBind = Callback<&NativeWrappers::OnBind>;
  return Listen();
}

void NativeWrappers::OnBind(Jni jni, jthread /*thread*/, jmethodID method, void* address,
                            void** new_address) {
  if (!jni) return;  // before the JVM starts, not even the method's name can be had
  // Only the main thread exists at the first link.
  if (on_first_link_) std::exchange(on_first_link_, nullptr)(jni);
  const std::optional<MemberInfo> info = jvmti().DescribeMethod(method);
  if (!info) return;
  const LocalFrame frame(jni);
  for (const Wrapper& wrapper : wrappers_) {
    if (info->name != wrapper.name || info->descriptor != wrapper.descriptor) continue;
    if (jvmti().ClassSignature(jvmti().DeclaringClass(method)) == wrapper.class_signature) {
      *wrapper.original = address;
      address = wrapper.function;
    }
  }
  *new_address = link_ ? link_(jni, method, address) : address;
}

}  // namespace startrail
