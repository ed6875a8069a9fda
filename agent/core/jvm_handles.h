// Owners for what JVMTI and JNI hand out, and small queries built on them.
#pragma once

#include <jvmti.h>

#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/statusor.h"

namespace startrail {

// Memory that a JVMTI function allocates through out().
template <typename T>
class JvmtiMemory {
 public:
  explicit JvmtiMemory(jvmtiEnv* jvmti) : jvmti_(jvmti) {}
  JvmtiMemory(const JvmtiMemory&) = delete;
  JvmtiMemory& operator=(const JvmtiMemory&) = delete;
  ~JvmtiMemory() {
    if (data_ != nullptr) jvmti_->Deallocate(reinterpret_cast<unsigned char*>(data_));
  }

  T** out() { return &data_; }
  jint* count_out() { return &count_; }
  T* get() const { return data_; }
  std::span<T> items() const { return {data_, static_cast<size_t>(count_)}; }
  std::string_view text() const { return data_ == nullptr ? std::string_view() : data_; }

 private:
  jvmtiEnv* jvmti_;
  T* data_ = nullptr;
  jint count_ = 0;
};

// Frees every local reference that is made during its life.
class LocalFrame {
 public:
  explicit LocalFrame(JNIEnv* jni, jint capacity = 16)
      : jni_(jni != nullptr && jni->PushLocalFrame(capacity) == JNI_OK ? jni : nullptr) {}
  LocalFrame(const LocalFrame&) = delete;
  LocalFrame& operator=(const LocalFrame&) = delete;
  ~LocalFrame() {
    if (jni_ != nullptr) jni_->PopLocalFrame(nullptr);
  }

 private:
  JNIEnv* jni_;
};

// -Xcheck:jni would blame our next call for an exception check that the program's own native code
// left out, as it may before it detaches a thread.
inline void SatisfyJniCheck(JNIEnv* jni) { jni->ExceptionCheck(); }

// An environment has its own capabilities, callbacks and tags.
absl::StatusOr<jvmtiEnv*> NewEnvironment(JavaVM* vm, const jvmtiCapabilities& capabilities);
absl::Status AddCapabilities(jvmtiEnv* jvmti, const jvmtiCapabilities& capabilities);

absl::Status ToStatus(jvmtiEnv* jvmti, jvmtiError error, std::string_view action);

// These are in modified UTF-8, and empty on failure.
std::string ClassSignature(jvmtiEnv* jvmti, jclass type);
std::pair<std::string, std::string> MethodNameAndDescriptor(jvmtiEnv* jvmti, jmethodID method);
std::string SystemProperty(jvmtiEnv* jvmti, const char* name);
std::string StringField(JNIEnv* jni, jobject object, jclass declaring_class, const char* field);

// Writes one line to stderr.
void Tell(std::string_view message);

}  // namespace startrail
