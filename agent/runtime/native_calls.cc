// Puts a function in front of each native method as the JVM links it, to record its calls.
#include <ffi.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "agent/core/engine_needs.h"
#include "agent/jvm/jvmti.h"
#include "agent/runtime/native_methods.h"
#include "classfile/names.h"

namespace startrail {
namespace {

ffi_type* TypeOf(std::string_view descriptor) {
  constexpr std::string_view kPrimitives = "VZBCSIJFD";
  const std::array types = {&ffi_type_void,   &ffi_type_uint8,  &ffi_type_sint8,
                            &ffi_type_uint16, &ffi_type_sint16, &ffi_type_sint32,
                            &ffi_type_sint64, &ffi_type_float,  &ffi_type_double};
  const size_t place = kPrimitives.find(descriptor.front());
  return place == kPrimitives.npos ? &ffi_type_pointer : types[place];
}

class Interceptor {
 public:
  Interceptor(const ForeignMethod& method, bool is_static, bool locks)
      : method_(method), is_static_(is_static), locks_(locks) {}

  bool Prepare(const MethodDescriptor& descriptor) {
    types_ = {&ffi_type_pointer, &ffi_type_pointer};  // the environment; the receiver or class
    for (const std::string_view parameter : descriptor.parameters) {
      types_.push_back(TypeOf(parameter));
    }
    closure_.reset(static_cast<ffi_closure*>(ffi_closure_alloc(sizeof(ffi_closure), &entry_)));
    return closure_ != nullptr &&
           ffi_prep_cif(&interface_, FFI_DEFAULT_ABI, types_.size(), TypeOf(descriptor.result),
                        types_.data()) == FFI_OK &&
           ffi_prep_closure_loc(closure_.get(), &interface_, &Call, this, entry_) == FFI_OK;
  }

  // Gives the function that stands for it.
  void* Guard(void* function) {
    function_ = function;
    return entry_;
  }

 private:
  static void Call(ffi_cif* interface, void* result, void** arguments, void* context) {
    auto& self = *static_cast<Interceptor*>(context);
    Jni jni = *static_cast<Jni*>(arguments[0]);
    ProbeReport lock{Report::kMonitorEnter, *static_cast<jobject*>(arguments[1]), ClassId::kNone, 0,
                     Site{self.method_.id, {}}};
    bool entered = false;
    self.Quietly([&] { entered = self.Enter(jni, lock); });
    ffi_call(interface, FFI_FN(self.function_.load()), result, arguments);
    if (entered) self.Quietly([&] { self.Exit(jni, lock); });
  }

  // Some libraries read errno in a later call.
  template <typename Action>
  void Quietly(Action action) noexcept {
    const int saved_errno = errno;
    probe_parts->session.Contained(action);
    errno = saved_errno;
  }

  bool Enter(Jni jni, ProbeReport& lock) {
    ThreadState& thread = probe_parts->session.threads().Current();
    if (!thread.recording() || thread.window.IsMuted(jni)) return false;
    if (method_.first_token != 0) {
      probe_parts->frames.Enter(jni, thread, method_, is_static_ ? nullptr : lock.object);
    }
    if (locks_) {
      lock.class_id = probe_parts->session.classes().IdOfInstance(jni, lock.object);
      if (probe_parts->session.spec().Wants(RecordId::kMonitorEnter)) {
        probe_parts->slow_probes.Record(jni, lock);
      }
    }
    return true;
  }

  void Exit(Jni jni, ProbeReport& lock) {
    lock.kind = Report::kMonitorExit;
    if (locks_) probe_parts->slow_probes.Record(jni, lock);
    if (method_.first_token != 0) {
      probe_parts->frames.Exit(jni, probe_parts->session.threads().Current(), method_,
                               jni.HasException());
    }
  }

  const ForeignMethod method_;
  const bool is_static_;
  const bool locks_;
  std::vector<ffi_type*> types_;
  ffi_cif interface_{};
  std::unique_ptr<ffi_closure, decltype(&ffi_closure_free)> closure_{nullptr, ffi_closure_free};
  void* entry_ = nullptr;
  std::atomic<void*> function_ = nullptr;
};

}  // namespace

void* LinkNativeCall(Jni jni, jmethodID method, void* function) {
  Session& session = probe_parts->session;
  Jvmti jvmti = session.classes().jvmti();
  const LocalFrame frame(jni);
  const std::string signature = OrEmpty(jvmti.ClassSignature(jvmti.DeclaringClass(method)));
  const std::optional<MemberInfo> info = jvmti.DescribeMethod(method);
  if (!info || signature.empty() || signature == kProbesClassSignature) return function;
  const auto& [name, descriptor, flags] = *info;
  const std::string_view owner = std::string_view(signature).substr(1, signature.size() - 2);
  if (probe_parts->opaque.Includes({owner, name, descriptor})) return function;

  const std::string class_name = JavaName(owner);
  const ProbeSelection selection = ProbeSelection::Of(session.spec());
  const bool locks = (flags & kAccSynchronized) != 0 &&
                     (selection.monitors || selection.contended_exits) &&
                     session.spec().scope.CoversMethod(class_name, ToUtf8(name));
  const ForeignMethod described = probe_parts->frames.Describe(
      session.classes().MethodOf(jni, method).id, {owner, name, descriptor});
  if (described.first_token == 0 && !locks) return function;

  // Never freed, as a thread may be inside one.
  static auto* const interceptors = new absl::flat_hash_map<MethodId, std::unique_ptr<Interceptor>>;
  static auto* const mutex = new std::mutex;
  const std::lock_guard lock(*mutex);
  std::unique_ptr<Interceptor>& interceptor = (*interceptors)[described.id];
  if (interceptor == nullptr) {
    auto fresh = std::make_unique<Interceptor>(described, (flags & kAccStatic) != 0, locks);
    const std::optional<MethodDescriptor> parsed = ParseMethodDescriptor(descriptor);
    if (!parsed || !fresh->Prepare(*parsed)) {
      session.Untraced(ClassId::kNone, described.id, "native", "libffi could make no wrapper");
      return function;
    }
    interceptor = std::move(fresh);
  }
  return interceptor->Guard(function);
}

}  // namespace startrail
