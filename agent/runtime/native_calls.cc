#include "agent/runtime/native_calls.h"

#include <ffi.h>

#include <atomic>
#include <cerrno>
#include <string>
#include <vector>

#include "agent/core/engine_needs.h"
#include "agent/jvm/jvmti.h"
#include "classfile/names.h"

namespace startrail {
namespace {

ffi_type* TypeOf(std::string_view descriptor) {
  switch (descriptor.front()) {
    case 'V':
      return &ffi_type_void;
    case 'Z':
      return &ffi_type_uint8;
    case 'B':
      return &ffi_type_sint8;
    case 'C':
      return &ffi_type_uint16;
    case 'S':
      return &ffi_type_sint16;
    case 'I':
      return &ffi_type_sint32;
    case 'J':
      return &ffi_type_sint64;
    case 'F':
      return &ffi_type_float;
    case 'D':
      return &ffi_type_double;
    default:
      return &ffi_type_pointer;
  }
}

}  // namespace

class NativeCalls::Interceptor {
 public:
  Interceptor(NativeCalls& owner, const ForeignMethod& method, bool is_static, bool locks)
      : owner_(owner), method_(method), is_static_(is_static), locks_(locks) {}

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
    try {
      action();
    } catch (const std::exception& error) {
      owner_.session_.Contain(error);
    }
    errno = saved_errno;
  }

  bool Enter(Jni jni, ProbeReport& lock) {
    Threads& threads = owner_.session_.threads();
    ThreadState& thread = threads.Current();
    if (!thread.recording() || threads.ProbesAreOff(jni, thread)) return false;
    if (method_.first_token != 0) {
      owner_.frames_.Enter(jni, thread, method_, is_static_ ? nullptr : lock.object);
    }
    if (locks_) {
      lock.class_id = owner_.session_.classes().IdOfInstance(jni, lock.object);
      if (owner_.session_.spec().Wants(RecordId::kMonitorEnter)) {
        owner_.slow_probes_.Record(jni, lock);
      }
    }
    return true;
  }

  void Exit(Jni jni, ProbeReport& lock) {
    lock.kind = Report::kMonitorExit;
    if (locks_) owner_.slow_probes_.Record(jni, lock);
    if (method_.first_token != 0) {
      owner_.frames_.Exit(owner_.session_.threads().Current(), method_, jni.HasException());
    }
  }

  NativeCalls& owner_;
  const ForeignMethod method_;
  const bool is_static_;
  const bool locks_;
  std::vector<ffi_type*> types_;
  ffi_cif interface_{};
  std::unique_ptr<ffi_closure, decltype(&ffi_closure_free)> closure_{nullptr, ffi_closure_free};
  void* entry_ = nullptr;
  std::atomic<void*> function_ = nullptr;
};

NativeCalls::NativeCalls(Session& session, ForeignFrames& frames, OpaqueCallees& opaque,
                         SlowProbes& slow_probes)
    : session_(session), frames_(frames), opaque_(opaque), slow_probes_(slow_probes) {}

NativeCalls::~NativeCalls() = default;

void* NativeCalls::Link(Jni jni, jmethodID method, void* function) {
  Jvmti jvmti = session_.classes().jvmti();
  const LocalFrame frame(jni);
  const std::string signature = OrEmpty(jvmti.ClassSignature(jvmti.DeclaringClass(method)));
  const std::optional<MemberInfo> info = jvmti.DescribeMethod(method);
  if (!info || signature.empty() || signature == kProbesClassSignature) return function;
  const auto& [name, descriptor, flags] = *info;
  const std::string_view owner = std::string_view(signature).substr(1, signature.size() - 2);
  if (opaque_.Includes({owner, name, descriptor})) return function;

  const std::string class_name = JavaName(owner);
  const ProbeSelection selection = ProbeSelection::Of(session_.spec());
  const bool locks = (flags & kAccSynchronized) != 0 &&
                     (selection.monitors || selection.contended_exits) &&
                     session_.spec().scope.CoversMethod(class_name, ToUtf8(name));
  const ForeignMethod described =
      frames_.Describe(session_.classes().MethodOf(jni, method).id, class_name, ToUtf8(name));
  if (described.first_token == 0 && !locks) return function;

  const std::lock_guard lock(mutex_);
  std::unique_ptr<Interceptor>& interceptor = interceptors_[described.id];
  if (interceptor == nullptr) {
    auto fresh = std::make_unique<Interceptor>(*this, described, (flags & kAccStatic) != 0, locks);
    const std::optional<MethodDescriptor> parsed = ParseMethodDescriptor(descriptor);
    if (!parsed || !fresh->Prepare(*parsed)) {
      session_.Untraced(ClassId::kNone, described.id, "native", "libffi could make no wrapper");
      return function;
    }
    interceptor = std::move(fresh);
  }
  return interceptor->Guard(function);
}

}  // namespace startrail
