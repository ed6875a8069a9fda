// Puts functions of ours in front of some of the JDK's native methods, as the JVM links them.
#pragma once

#include <functional>
#include <map>
#include <string_view>
#include <utility>
#include <vector>

#include "agent/core/event_source.h"
#include "agent/jvm/jvmti.h"

namespace startrail {

class NativeWrappers : public EventSource {
 public:
  using EventSource::EventSource;

  // Call it from the Start of a source that was added before this one.
  template <typename Function>
  void Wrap(std::string_view class_signature, std::string_view name, std::string_view descriptor,
            Function* wrapper, Function** original) {
    wrappers_.push_back({class_signature, name, descriptor, reinterpret_cast<void*>(wrapper),
                         reinterpret_cast<void**>(original)});
  }
  // The same for a method that is linked before the JVM can name it, by the JVM's own function.
  template <typename Function>
  void WrapFunction(Function* original, Function* wrapper) {
    by_function_[reinterpret_cast<void*>(original)] = reinterpret_cast<void*>(wrapper);
  }
  // Runs once, inside the first link that Java code causes.
  void OnFirstLink(std::function<void(Jni)> action) { on_first_link_ = std::move(action); }
  // Lets `link` choose the function of every native method, after the wrappers above.
  using Linker = std::function<void*(Jni, jmethodID method, void* function)>;
  void OnEveryLink(Linker link) { link_ = std::move(link); }

  absl::Status Start() override {
    if (wrappers_.empty() && !on_first_link_ && !link_) return absl::OkStatus();
    capabilities().can_generate_native_method_bind_events = 1;
    callbacks().NativeMethodBind = Callback<&NativeWrappers::OnBind>;
    return Listen();
  }

 private:
  struct Wrapper {
    std::string_view class_signature, name, descriptor;
    void* function;
    void** original;
  };

  void OnBind(Jni jni, jthread /*thread*/, jmethodID method, void* address, void** new_address) {
    if (const auto wrapped = by_function_.find(address); wrapped != by_function_.end())
      *new_address = address = wrapped->second;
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

  std::vector<Wrapper> wrappers_;
  std::map<void*, void*> by_function_;
  std::function<void(Jni)> on_first_link_;
  Linker link_;
};

}  // namespace startrail
