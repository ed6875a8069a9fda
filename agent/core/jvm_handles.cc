#include "agent/core/jvm_handles.h"

#include <cstdio>

#include "absl/strings/str_cat.h"

namespace startrail {

absl::StatusOr<jvmtiEnv*> NewEnvironment(JavaVM* vm, const jvmtiCapabilities& capabilities) {
  jvmtiEnv* jvmti = nullptr;
  if (vm->GetEnv(reinterpret_cast<void**>(&jvmti), JVMTI_VERSION_11) != JNI_OK) {
    return absl::FailedPreconditionError("this JVM is too old: Startrail needs JDK 11 or later");
  }
  const absl::Status status = AddCapabilities(jvmti, capabilities);
  if (!status.ok()) return status;
  return jvmti;
}

absl::Status AddCapabilities(jvmtiEnv* jvmti, const jvmtiCapabilities& capabilities) {
  return ToStatus(jvmti, jvmti->AddCapabilities(&capabilities),
                  "get the JVMTI capabilities that the spec needs");
}

absl::Status ToStatus(jvmtiEnv* jvmti, jvmtiError error, std::string_view action) {
  if (error == JVMTI_ERROR_NONE) return absl::OkStatus();
  JvmtiMemory<char> name(jvmti);
  jvmti->GetErrorName(error, name.out());
  return absl::FailedPreconditionError(
      absl::StrCat("cannot ", std::string(action), ": ", std::string(name.text())));
}

std::string ClassSignature(jvmtiEnv* jvmti, jclass type) {
  JvmtiMemory<char> signature(jvmti);
  jvmti->GetClassSignature(type, signature.out(), nullptr);
  return std::string(signature.text());
}

std::pair<std::string, std::string> MethodNameAndDescriptor(jvmtiEnv* jvmti, jmethodID method) {
  JvmtiMemory<char> name(jvmti);
  JvmtiMemory<char> descriptor(jvmti);
  jvmti->GetMethodName(method, name.out(), descriptor.out(), nullptr);
  return {std::string(name.text()), std::string(descriptor.text())};
}

std::string SystemProperty(jvmtiEnv* jvmti, const char* name) {
  JvmtiMemory<char> value(jvmti);
  jvmti->GetSystemProperty(name, value.out());
  return std::string(value.text());
}

std::string StringField(JNIEnv* jni, jobject object, jclass declaring_class, const char* field) {
  const LocalFrame frame(jni);
  jfieldID id = jni->GetFieldID(declaring_class, field, "Ljava/lang/String;");
  if (id == nullptr) jni->ExceptionClear();
  auto* value = id == nullptr ? nullptr : static_cast<jstring>(jni->GetObjectField(object, id));
  if (value == nullptr) return {};
  std::string text(jni->GetStringUTFLength(value), '\0');
  jni->GetStringUTFRegion(value, 0, jni->GetStringLength(value), text.data());
  return text;
}

void Tell(std::string_view message) {
  const std::string line = absl::StrCat("startrail: ", std::string(message), "\n");
  std::fwrite(line.data(), 1, line.size(), stderr);
}

}  // namespace startrail
