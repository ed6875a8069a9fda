// A JVMTI environment, behind functions that cannot fail unnoticed.
//
// Any of them can fail: before VMInit, after VMDeath, on a thread that is not attached, and for a
// null reference. It then gives nothing, null or an error, and the compiler refuses an unused
// result. Texts are in modified UTF-8.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "agent/jvm/jni.h"

namespace startrail {

struct MemberInfo {
  std::string name;
  std::string descriptor;
  uint16_t access_flags = 0;
};

// Of a thread or a group.
struct GroupInfo {
  std::string name;
  jthreadGroup parent = nullptr;
};

struct StackInfo {
  jthread thread = nullptr;
  jint state = 0;
  std::vector<jvmtiFrameInfo> frames;  // the innermost first
};

class Jvmti {
 public:
  using Pointer = jvmtiEnv*;

  // Each has its own capabilities, callbacks and tags.
  [[nodiscard]] static absl::StatusOr<Jvmti> Create(JavaVM* vm,
                                                    const jvmtiCapabilities& capabilities);

  // Only a test for being there may be made of this one.
  Jvmti() = default;
  Jvmti(Pointer env) : env_(env) {}  // NOLINT(google-explicit-constructor)

  explicit operator bool() const { return env_ != nullptr; }
  bool operator==(const Jvmti&) const = default;

  [[nodiscard]] absl::Status AddCapabilities(const jvmtiCapabilities& capabilities) const;
  [[nodiscard]] absl::Status SetCallbacks(const jvmtiEventCallbacks& callbacks) const;
  // It waits for other threads.
  [[nodiscard]] absl::Status SetEnabled(jvmtiEvent event, bool enabled) const;
  [[nodiscard]] absl::Status GenerateEvents(jvmtiEvent event) const;
  [[nodiscard]] absl::Status SetSamplingInterval(jint bytes) const;
  [[nodiscard]] absl::Status SetStorage(const void* data) const;
  [[nodiscard]] void* Storage() const;
  [[nodiscard]] absl::Status Dispose() const;

  [[nodiscard]] bool IsLive() const;
  // 17 for JDK 17.0.2.
  [[nodiscard]] std::optional<int> JavaVersion() const;
  [[nodiscard]] std::optional<std::string> SystemProperty(const char* name) const;
  // In memory that the JVM will free.
  [[nodiscard]] unsigned char* Copy(std::string_view bytes) const;

  // 0 if the object has none.
  [[nodiscard]] std::optional<jlong> Tag(jobject object) const;
  [[nodiscard]] bool SetTag(jobject object, jlong tag) const;
  [[nodiscard]] std::optional<std::vector<jobject>> ObjectsWithTags(
      std::span<const jlong> tags) const;
  [[nodiscard]] std::optional<jint> HashCode(jobject object) const;
  [[nodiscard]] std::optional<jlong> ObjectSize(jobject object) const;
  [[nodiscard]] absl::Status FollowReferences(jclass only_type, jobject start,
                                              const jvmtiHeapCallbacks& callbacks,
                                              void* data) const;

  [[nodiscard]] std::optional<std::vector<jclass>> LoadedClasses() const;
  [[nodiscard]] absl::Status Retransform(jclass type) const;
  [[nodiscard]] std::optional<std::string> ClassSignature(jclass type) const;
  // It holds null for the boot loader.
  [[nodiscard]] std::optional<jobject> ClassLoader(jclass type) const;
  [[nodiscard]] std::optional<jint> ClassStatus(jclass type) const;
  [[nodiscard]] std::optional<std::string> SourceFile(jclass type) const;
  // It makes their JNI ids, which HotSpot never frees.
  [[nodiscard]] std::optional<std::vector<jmethodID>> ClassMethods(jclass type) const;
  [[nodiscard]] std::optional<std::vector<jfieldID>> ClassFields(jclass type) const;
  [[nodiscard]] std::optional<std::vector<jclass>> Interfaces(jclass type) const;
  [[nodiscard]] jobject NamedModule(jobject loader, const std::string& package) const;

  [[nodiscard]] std::optional<MemberInfo> DescribeField(jclass type, jfieldID field) const;
  [[nodiscard]] std::optional<MemberInfo> DescribeMethod(jmethodID method) const;
  [[nodiscard]] jclass DeclaringClass(jmethodID method) const;
  // These three fail for a native method.
  [[nodiscard]] std::optional<jlocation> CodeLength(jmethodID method) const;
  [[nodiscard]] std::optional<std::vector<unsigned char>> Bytecodes(jmethodID method) const;
  [[nodiscard]] std::optional<std::vector<jvmtiLineNumberEntry>> LineNumbers(
      jmethodID method) const;

  // The virtual thread, if one is mounted.
  [[nodiscard]] jthread CurrentThread() const;
  [[nodiscard]] std::optional<std::vector<jthreadGroup>> TopThreadGroups() const;
  [[nodiscard]] std::optional<GroupInfo> DescribeGroup(jthreadGroup group) const;
  [[nodiscard]] absl::Status RunAgentThread(jthread thread, jvmtiStartFunction run,
                                            void* data) const;

  // From JDK 19, the rest wait until no virtual thread is mounting or unmounting. One that is may
  // need a class, so these deadlock under a class-loading lock. A null thread is the current one.
  [[nodiscard]] std::optional<std::vector<jthread>> AllThreads() const;
  // It crashes JDK 20 if the thread is still attaching.
  [[nodiscard]] std::optional<GroupInfo> DescribeThread(jthread thread) const;
  [[nodiscard]] std::optional<jint> StateOf(jthread thread) const;
  [[nodiscard]] std::optional<jvmtiFrameInfo> FrameAt(jthread thread, jint depth) const;
  // All of it, the innermost frame first.
  [[nodiscard]] std::optional<std::vector<jvmtiFrameInfo>> Stack(jthread thread) const;
  [[nodiscard]] std::optional<std::vector<StackInfo>> AllStacks() const;
  [[nodiscard]] std::optional<std::vector<jobject>> OwnedMonitors(jthread thread) const;
  [[nodiscard]] jobject ContendedMonitor(jthread thread) const;
  // Of the top frame.
  [[nodiscard]] jobject Receiver() const;

 private:
  absl::Status Outcome(jvmtiError error, std::string_view action) const;

  Pointer env_ = nullptr;
};

// The current thread's, if it is attached.
[[nodiscard]] Jni CurrentJni(JavaVM* vm);

// For a caller to whom a failure means the same as an empty text or list.
template <typename T>
[[nodiscard]] T OrEmpty(std::optional<T> result) {
  return result ? *std::move(result) : T();
}

}  // namespace startrail

#ifndef STARTRAIL_CALLS_JVM_DIRECTLY
#pragma GCC poison jvmtiEnv _jvmtiEnv
#endif
