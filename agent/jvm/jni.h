// A thread's JNI environment, behind functions that cannot fail unnoticed.
//
// Every function takes null for any reference or id, and then fails, so a chain of calls needs one
// check, at its end. So does a Jni of a thread that is not attached. A failure gives null or
// nothing, and leaves no exception for the program to find. The compiler refuses an unused result.
#pragma once

#include <jvmti.h>

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

namespace startrail {

class Jni {
 public:
  using Pointer = JNIEnv*;

  Jni() = default;
  Jni(Pointer env) : env_(env) {}  // NOLINT(google-explicit-constructor)

  explicit operator bool() const { return env_ != nullptr; }
  // For HotSpot's own functions and records.
  [[nodiscard]] void* address() const { return env_; }
  [[nodiscard]] JavaVM* Vm() const;

  [[nodiscard]] jobject NewLocal(jobject object) const;
  [[nodiscard]] jobject NewGlobal(jobject object) const;
  [[nodiscard]] jweak NewWeak(jobject object) const;
  void DeleteLocal(jobject local) const;
  void DeleteGlobal(jobject global) const;
  void DeleteWeak(jweak weak) const;
  // -Xcheck:jni warns, on the program's stdout, of more local references than were announced.
  void AnnounceLocals(size_t count) const;

  [[nodiscard]] bool IsSame(jobject a, jobject b) const;
  // False for null.
  [[nodiscard]] bool IsInstance(jobject object, jclass type) const;
  [[nodiscard]] bool IsSubclass(jclass type, jclass ancestor) const;
  [[nodiscard]] jclass ClassOf(jobject object) const;
  [[nodiscard]] jclass Superclass(jclass type) const;
  [[nodiscard]] jclass DefineBootClass(const char* name, std::string_view bytes) const;
  [[nodiscard]] bool RegisterNatives(jclass type, std::span<const JNINativeMethod> methods) const;

  // These initialise the class, and so wait for a thread that is doing that.
  [[nodiscard]] jfieldID FieldId(jclass type, const char* name, const char* descriptor) const;
  [[nodiscard]] jfieldID StaticFieldId(jclass type, const char* name, const char* descriptor) const;
  [[nodiscard]] jmethodID MethodId(jclass type, const char* name, const char* descriptor) const;
  [[nodiscard]] jmethodID StaticMethodId(jclass type, const char* name,
                                         const char* descriptor) const;

  [[nodiscard]] jobject ObjectField(jobject object, jfieldID field) const;
  [[nodiscard]] std::optional<jboolean> BooleanField(jobject object, jfieldID field) const;
  [[nodiscard]] std::optional<jint> IntField(jobject object, jfieldID field) const;
  [[nodiscard]] std::optional<jlong> LongField(jobject object, jfieldID field) const;
  // Of the primitive type with that letter. Whole numbers keep their sign; 0 on failure.
  [[nodiscard]] int64_t FieldBits(jobject object, jfieldID field, char type) const;
  [[nodiscard]] jobject StaticObjectField(jclass type, jfieldID field) const;
  [[nodiscard]] std::optional<jboolean> StaticBooleanField(jclass type, jfieldID field) const;
  // A store can fail only for want of a place to store to.
  void SetField(jobject object, jfieldID field, jobject value) const;
  void SetField(jobject object, jfieldID field, jint value) const;
  void SetField(jobject object, jfieldID field, jlong value) const;
  void SetStaticField(jclass type, jfieldID field, jobject value) const;
  void SetStaticField(jclass type, jfieldID field, jint value) const;
  void SetStaticField(jclass type, jfieldID field, jlong value) const;

  // `element_bytes` is 1, 2, 4 or 8.
  [[nodiscard]] jarray NewPrimitiveArray(int element_bytes, jsize length) const;
  [[nodiscard]] jobjectArray NewObjectArray(jclass element, jsize length) const;
  [[nodiscard]] jbyteArray NewBytes(std::string_view bytes) const;
  [[nodiscard]] jstring NewString(const std::string& modified_utf8) const;
  // No constructor runs.
  [[nodiscard]] jobject AllocateObject(jclass type) const;
  [[nodiscard]] jobject NewObject(jclass type, jmethodID constructor,
                                  std::span<const jvalue> arguments) const;
  [[nodiscard]] jobject CallForObject(jobject receiver, jmethodID method,
                                      std::span<const jvalue> arguments) const;
  [[nodiscard]] std::optional<jint> CallForInt(jobject receiver, jmethodID method,
                                               std::span<const jvalue> arguments) const;
  [[nodiscard]] std::optional<jlong> CallForLong(jobject receiver, jmethodID method,
                                                 std::span<const jvalue> arguments) const;

  [[nodiscard]] bool CallStatic(jclass type, jmethodID method,
                                std::span<const jvalue> arguments) const;

  // 0 for null.
  [[nodiscard]] jsize Length(jobject array) const;
  [[nodiscard]] jobject Element(jobject array, jsize index) const;
  [[nodiscard]] bool SetElement(jobject array, jsize index, jobject value) const;
  // A new array of `element`, with `count` elements of the old one from `first` on.
  [[nodiscard]] jobjectArray Slice(jobject array, jclass element, jsize first, jsize count) const;
  [[nodiscard]] std::optional<std::string> Bytes(jbyteArray array, jint offset, jint length) const;
  // In modified UTF-8.
  [[nodiscard]] std::optional<std::string> Text(jobject string) const;
  // As many characters as are sure to fit, and the number of all.
  [[nodiscard]] std::pair<std::string_view, jsize> StartOfText(jobject string,
                                                               std::span<char> room) const;

  [[nodiscard]] bool HasException() const;
  // For the result of one of HotSpot's own functions, which gives null when it throws.
  template <typename Result>
  [[nodiscard]] Result Checked(Result result) const {
    // Only after a failure: asking also delivers an exception of Thread.stop, which is the
    // program's.
    if (result == nullptr && env_ != nullptr) env_->ExceptionClear();
    return result;
  }
  // -Xcheck:jni would blame our next call for an exception check that the program's own native code
  // left out, as it may before it detaches a thread.
  void SatisfyJniCheck() const;

 private:
  friend class LocalFrame;
  friend class PendingException;

  template <typename... Pointers>
  bool Has(Pointers... pointers) const {
    return env_ != nullptr && ((pointers != nullptr) && ...);
  }
  // After a call whose result does not tell. Clears the exception.
  bool Succeeded() const;

  Pointer env_ = nullptr;
};

// The JVM calls native methods that take a Jni in place of the pointer.
static_assert(sizeof(Jni) == sizeof(void*) && std::is_trivially_copyable_v<Jni>);

// Frees every local reference that is made during its life.
class LocalFrame {
 public:
  explicit LocalFrame(Jni jni, jint capacity = 16)
      : jni_(jni && jni.env_->PushLocalFrame(capacity) == JNI_OK ? jni : Jni()) {}
  LocalFrame(const LocalFrame&) = delete;
  LocalFrame& operator=(const LocalFrame&) = delete;
  ~LocalFrame() {
    if (jni_) jni_.env_->PopLocalFrame(nullptr);
  }

 private:
  Jni jni_;
};

// Sets the program's pending exception aside, so that JNI can be used, and then raises it again.
class PendingException {
 public:
  explicit PendingException(Jni jni);
  PendingException(const PendingException&) = delete;
  PendingException& operator=(const PendingException&) = delete;
  ~PendingException();

  // Null if there was none.
  [[nodiscard]] jthrowable get() const { return exception_; }

 private:
  Jni jni_;
  jthrowable exception_;
};

}  // namespace startrail

// The rest of the agent cannot name the unchecked interface.
#ifndef STARTRAIL_CALLS_JVM_DIRECTLY
#pragma GCC poison JNIEnv JNIEnv_
#endif
