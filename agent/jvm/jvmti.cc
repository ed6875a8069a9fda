#include "agent/jvm/jvmti.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "agent/jvm/other_agents.h"

namespace startrail {
namespace {

// The JVM sets this much aside for every thread, so the few deeper stacks are taken one by one.
constexpr jint kUsualDepth = 1024;

// Memory that a JVMTI function has allocated.
template <typename T>
struct Allocated {
  explicit Allocated(jvmtiEnv* owner, T* memory = nullptr) : env(owner), data(memory) {}
  Allocated(const Allocated&) = delete;
  Allocated& operator=(const Allocated&) = delete;
  ~Allocated() {
    if (data != nullptr) env->Deallocate(reinterpret_cast<unsigned char*>(data));
  }

  jvmtiEnv* env;
  T* data;
};

// These two call a function whose last parameters, after `arguments`, are for its result.
template <typename T, typename... Arguments>
std::optional<T> ValueOf(jvmtiEnv* env, auto function, Arguments... arguments) {
  T value{};
  if ((env->*function)(arguments..., &value) != JVMTI_ERROR_NONE) return std::nullopt;
  return value;
}

template <typename T, typename... Arguments>
std::optional<std::vector<T>> ListOf(jvmtiEnv* env, auto function, Arguments... arguments) {
  Allocated<T> items(env);
  jint count = 0;
  if ((env->*function)(arguments..., &count, &items.data) != JVMTI_ERROR_NONE) return std::nullopt;
  return std::vector<T>(items.data, items.data + count);
}

template <typename Call>
std::optional<std::string> TextOf(jvmtiEnv* env, Call call) {
  Allocated<char> text(env);
  if (call(&text.data) != JVMTI_ERROR_NONE || text.data == nullptr) return std::nullopt;
  return text.data;
}

}  // namespace

absl::StatusOr<Jvmti> Jvmti::Create(JavaVM* vm, const jvmtiCapabilities& capabilities) {
  jvmtiEnv* env = nullptr;
  if (vm->GetEnv(reinterpret_cast<void**>(&env), JVMTI_VERSION_11) != JNI_OK) {
    return absl::FailedPreconditionError("this JVM is too old: Startrail needs JDK 11 or later");
  }
  ExemptFromInterception(env);
  const Jvmti jvmti(env);
  if (absl::Status status = jvmti.AddCapabilities(capabilities); !status.ok()) return status;
  return jvmti;
}

absl::Status Jvmti::Outcome(jvmtiError error, std::string_view action) const {
  if (error == JVMTI_ERROR_NONE) return absl::OkStatus();
  const auto name = TextOf(env_, [&](char** out) { return env_->GetErrorName(error, out); });
  return absl::FailedPreconditionError(
      absl::StrCat("cannot ", std::string(action), ": ", name.value_or("JVMTI failed")));
}

absl::Status Jvmti::AddCapabilities(const jvmtiCapabilities& capabilities) const {
  return Outcome(env_->AddCapabilities(&capabilities),
                 "get the JVMTI capabilities that the spec needs");
}

absl::Status Jvmti::SetCallbacks(const jvmtiEventCallbacks& callbacks) const {
  return Outcome(env_->SetEventCallbacks(&callbacks, sizeof(callbacks)), "listen for JVMTI events");
}

absl::Status Jvmti::SetEnabled(jvmtiEvent event, bool enabled) const {
  return Outcome(
      env_->SetEventNotificationMode(enabled ? JVMTI_ENABLE : JVMTI_DISABLE, event, nullptr),
      "enable the JVMTI events that the spec needs");
}

absl::Status Jvmti::GenerateEvents(jvmtiEvent event) const {
  return Outcome(env_->GenerateEvents(event), "get the events of the past");
}

absl::Status Jvmti::SetSamplingInterval(jint bytes) const {
  return Outcome(env_->SetHeapSamplingInterval(bytes), "sample every allocation");
}

absl::Status Jvmti::SetStorage(const void* data) const {
  return Outcome(env_->SetEnvironmentLocalStorage(data), "use a JVMTI environment");
}

void* Jvmti::Storage() const {
  return ValueOf<void*>(env_, &jvmtiEnv::GetEnvironmentLocalStorage).value_or(nullptr);
}

absl::Status Jvmti::Dispose() const {
  return Outcome(env_->DisposeEnvironment(), "give back a JVMTI environment");
}

bool Jvmti::IsLive() const {
  return ValueOf<jvmtiPhase>(env_, &jvmtiEnv::GetPhase) == JVMTI_PHASE_LIVE;
}

std::optional<int> Jvmti::JavaVersion() const {
  const auto version = ValueOf<jint>(env_, &jvmtiEnv::GetVersionNumber);
  if (!version) return std::nullopt;
  return (*version & JVMTI_VERSION_MASK_MAJOR) >> JVMTI_VERSION_SHIFT_MAJOR;
}

std::optional<std::string> Jvmti::SystemProperty(const char* name) const {
  return TextOf(env_, [&](char** out) { return env_->GetSystemProperty(name, out); });
}

unsigned char* Jvmti::Copy(std::string_view bytes) const {
  unsigned char* copy = nullptr;
  if (env_->Allocate(static_cast<jlong>(bytes.size()), &copy) != JVMTI_ERROR_NONE) return nullptr;
  bytes.copy(reinterpret_cast<char*>(copy), bytes.size());
  return copy;
}

std::optional<jlong> Jvmti::Tag(jobject object) const {
  return ValueOf<jlong>(env_, &jvmtiEnv::GetTag, object);
}

bool Jvmti::SetTag(jobject object, jlong tag) const {
  return env_->SetTag(object, tag) == JVMTI_ERROR_NONE;
}

std::optional<std::vector<jobject>> Jvmti::ObjectsWithTags(std::span<const jlong> tags) const {
  Allocated<jobject> objects(env_);
  jint count = 0;
  if (env_->GetObjectsWithTags(static_cast<jint>(tags.size()), tags.data(), &count, &objects.data,
                               nullptr) != JVMTI_ERROR_NONE)
    return std::nullopt;
  return std::vector(objects.data, objects.data + count);
}

std::optional<jint> Jvmti::HashCode(jobject object) const {
  return ValueOf<jint>(env_, &jvmtiEnv::GetObjectHashCode, object);
}

std::optional<jlong> Jvmti::ObjectSize(jobject object) const {
  return ValueOf<jlong>(env_, &jvmtiEnv::GetObjectSize, object);
}

absl::Status Jvmti::FollowReferences(jclass only_type, jobject start,
                                     const jvmtiHeapCallbacks& callbacks, void* data) const {
  return Outcome(env_->FollowReferences(0, only_type, start, &callbacks, data), "walk the heap");
}

std::optional<std::vector<jclass>> Jvmti::LoadedClasses() const {
  return ListOf<jclass>(env_, &jvmtiEnv::GetLoadedClasses);
}

absl::Status Jvmti::Retransform(jclass type) const {
  return Outcome(env_->RetransformClasses(1, &type), "transform a class again");
}

std::optional<std::string> Jvmti::ClassSignature(jclass type) const {
  return TextOf(env_, [&](char** out) { return env_->GetClassSignature(type, out, nullptr); });
}

std::optional<jobject> Jvmti::ClassLoader(jclass type) const {
  return ValueOf<jobject>(env_, &jvmtiEnv::GetClassLoader, type);
}

std::optional<jint> Jvmti::ClassStatus(jclass type) const {
  return ValueOf<jint>(env_, &jvmtiEnv::GetClassStatus, type);
}

std::optional<std::string> Jvmti::SourceFile(jclass type) const {
  return TextOf(env_, [&](char** out) { return env_->GetSourceFileName(type, out); });
}

std::optional<std::vector<jmethodID>> Jvmti::ClassMethods(jclass type) const {
  return ListOf<jmethodID>(env_, &jvmtiEnv::GetClassMethods, type);
}

std::optional<std::vector<jfieldID>> Jvmti::ClassFields(jclass type) const {
  return ListOf<jfieldID>(env_, &jvmtiEnv::GetClassFields, type);
}

std::optional<std::vector<jclass>> Jvmti::Interfaces(jclass type) const {
  return ListOf<jclass>(env_, &jvmtiEnv::GetImplementedInterfaces, type);
}

jobject Jvmti::NamedModule(jobject loader, const std::string& package) const {
  return ValueOf<jobject>(env_, &jvmtiEnv::GetNamedModule, loader, package.c_str())
      .value_or(nullptr);
}

std::optional<MemberInfo> Jvmti::DescribeField(jclass type, jfieldID field) const {
  Allocated<char> name(env_);
  Allocated<char> descriptor(env_);
  jint flags = 0;
  if (env_->GetFieldName(type, field, &name.data, &descriptor.data, nullptr) != JVMTI_ERROR_NONE ||
      env_->GetFieldModifiers(type, field, &flags) != JVMTI_ERROR_NONE) {
    return std::nullopt;
  }
  return MemberInfo{name.data, descriptor.data, static_cast<uint16_t>(flags)};
}

std::optional<MemberInfo> Jvmti::DescribeMethod(jmethodID method) const {
  Allocated<char> name(env_);
  Allocated<char> descriptor(env_);
  jint flags = 0;
  if (env_->GetMethodName(method, &name.data, &descriptor.data, nullptr) != JVMTI_ERROR_NONE ||
      env_->GetMethodModifiers(method, &flags) != JVMTI_ERROR_NONE) {
    return std::nullopt;
  }
  return MemberInfo{name.data, descriptor.data, static_cast<uint16_t>(flags)};
}

jclass Jvmti::DeclaringClass(jmethodID method) const {
  return ValueOf<jclass>(env_, &jvmtiEnv::GetMethodDeclaringClass, method).value_or(nullptr);
}

std::optional<jlocation> Jvmti::CodeLength(jmethodID method) const {
  jlocation first = 0;
  jlocation last = 0;
  if (env_->GetMethodLocation(method, &first, &last) != JVMTI_ERROR_NONE) return std::nullopt;
  return last + 1;
}

std::optional<std::vector<unsigned char>> Jvmti::Bytecodes(jmethodID method) const {
  return ListOf<unsigned char>(env_, &jvmtiEnv::GetBytecodes, method);
}

std::optional<std::vector<jvmtiLineNumberEntry>> Jvmti::LineNumbers(jmethodID method) const {
  return ListOf<jvmtiLineNumberEntry>(env_, &jvmtiEnv::GetLineNumberTable, method);
}

jthread Jvmti::CurrentThread() const {
  return ValueOf<jthread>(env_, &jvmtiEnv::GetCurrentThread).value_or(nullptr);
}

std::optional<std::vector<jthreadGroup>> Jvmti::TopThreadGroups() const {
  return ListOf<jthreadGroup>(env_, &jvmtiEnv::GetTopThreadGroups);
}

std::optional<GroupInfo> Jvmti::DescribeGroup(jthreadGroup group) const {
  const auto info = ValueOf<jvmtiThreadGroupInfo>(env_, &jvmtiEnv::GetThreadGroupInfo, group);
  if (!info) return std::nullopt;
  const Allocated<char> name(env_, info->name);
  return GroupInfo{name.data == nullptr ? "" : name.data, info->parent};
}

absl::Status Jvmti::RunAgentThread(jthread thread, jvmtiStartFunction run, void* data) const {
  return Outcome(env_->RunAgentThread(thread, run, data, JVMTI_THREAD_NORM_PRIORITY),
                 "start a thread");
}

std::optional<std::vector<jthread>> Jvmti::AllThreads() const {
  return ListOf<jthread>(env_, &jvmtiEnv::GetAllThreads);
}

std::optional<GroupInfo> Jvmti::DescribeThread(jthread thread) const {
  const auto info = ValueOf<jvmtiThreadInfo>(env_, &jvmtiEnv::GetThreadInfo, thread);
  if (!info) return std::nullopt;
  const Allocated<char> name(env_, info->name);
  return GroupInfo{name.data == nullptr ? "" : name.data, info->thread_group};
}

std::optional<jint> Jvmti::StateOf(jthread thread) const {
  return ValueOf<jint>(env_, &jvmtiEnv::GetThreadState, thread);
}

std::optional<jvmtiFrameInfo> Jvmti::FrameAt(jthread thread, jint depth) const {
  jvmtiFrameInfo frame{};
  if (env_->GetFrameLocation(thread, depth, &frame.method, &frame.location) != JVMTI_ERROR_NONE)
    return std::nullopt;
  return frame;
}

std::optional<std::vector<jvmtiFrameInfo>> Jvmti::Stack(jthread thread) const {
  for (std::vector<jvmtiFrameInfo> frames(kUsualDepth);; frames.resize(2 * frames.size())) {
    const auto count = ValueOf<jint>(env_, &jvmtiEnv::GetStackTrace, thread, 0,
                                     static_cast<jint>(frames.size()), frames.data());
    if (!count) return std::nullopt;
    if (*count == std::ssize(frames)) continue;
    frames.resize(*count);
    return frames;
  }
}

std::optional<std::vector<StackInfo>> Jvmti::AllStacks() const {
  Allocated<jvmtiStackInfo> all(env_);
  jint count = 0;
  if (env_->GetAllStackTraces(kUsualDepth, &all.data, &count) != JVMTI_ERROR_NONE)
    return std::nullopt;
  std::vector<StackInfo> stacks;
  for (const jvmtiStackInfo& info : std::span(all.data, count)) {
    StackInfo& stack = stacks.emplace_back(StackInfo{
        info.thread, info.state, {info.frame_buffer, info.frame_buffer + info.frame_count}});
    if (info.frame_count == kUsualDepth) stack.frames = Stack(info.thread).value_or(stack.frames);
  }
  return stacks;
}

std::optional<std::vector<jobject>> Jvmti::OwnedMonitors(jthread thread) const {
  return ListOf<jobject>(env_, &jvmtiEnv::GetOwnedMonitorInfo, thread);
}

jobject Jvmti::ContendedMonitor(jthread thread) const {
  return ValueOf<jobject>(env_, &jvmtiEnv::GetCurrentContendedMonitor, thread).value_or(nullptr);
}

jobject Jvmti::Receiver() const {
  return ValueOf<jobject>(env_, &jvmtiEnv::GetLocalInstance, nullptr, 0).value_or(nullptr);
}

Jni CurrentJni(JavaVM* vm) {
  JNIEnv* env = nullptr;
  return vm->GetEnv(reinterpret_cast<void**>(&env), JNI_VERSION_1_8) == JNI_OK ? env : nullptr;
}

}  // namespace startrail
