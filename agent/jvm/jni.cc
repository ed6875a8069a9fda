#include "agent/jvm/jni.h"

#include <algorithm>
#include <bit>
namespace startrail {

JavaVM* Jni::Vm() const {
  JavaVM* vm = nullptr;
  return Has() && env_->GetJavaVM(&vm) == JNI_OK ? vm : nullptr;
}

jobject Jni::NewLocal(jobject object) const {
  return Has(object) ? env_->NewLocalRef(object) : nullptr;
}

jobject Jni::NewGlobal(jobject object) const {
  return Has(object) ? env_->NewGlobalRef(object) : nullptr;
}

jweak Jni::NewWeak(jobject object) const {
  return Has(object) ? Checked(env_->NewWeakGlobalRef(object)) : nullptr;
}

void Jni::DeleteLocal(jobject local) const {
  if (Has(local)) env_->DeleteLocalRef(local);
}

void Jni::DeleteGlobal(jobject global) const {
  if (Has(global)) env_->DeleteGlobalRef(global);
}

void Jni::DeleteWeak(jweak weak) const {
  if (Has(weak)) env_->DeleteWeakGlobalRef(weak);
}

// HotSpot grants more than it is asked for, so a refusal costs only the warning.
void Jni::AnnounceLocals(size_t count) const {
  if (Has()) env_->EnsureLocalCapacity(static_cast<jint>(count));
}

bool Jni::IsSame(jobject a, jobject b) const { return Has() && env_->IsSameObject(a, b) != 0; }

bool Jni::IsInstance(jobject object, jclass type) const {
  return Has(object, type) && env_->IsInstanceOf(object, type) != 0;
}

bool Jni::IsSubclass(jclass type, jclass ancestor) const {
  return Has(type, ancestor) && env_->IsAssignableFrom(type, ancestor) != 0;
}

jclass Jni::ClassOf(jobject object) const {
  return Has(object) ? env_->GetObjectClass(object) : nullptr;
}

jclass Jni::Superclass(jclass type) const {
  return Has(type) ? env_->GetSuperclass(type) : nullptr;
}

jclass Jni::DefineBootClass(const char* name, std::string_view bytes) const {
  if (!Has()) return nullptr;
  return Checked(env_->DefineClass(name, nullptr, reinterpret_cast<const jbyte*>(bytes.data()),
                                   static_cast<jsize>(bytes.size())));
}

bool Jni::RegisterNatives(jclass type, std::span<const JNINativeMethod> methods) const {
  if (!Has(type)) return false;
  if (env_->RegisterNatives(type, methods.data(), static_cast<jint>(methods.size())) == JNI_OK)
    return true;
  env_->ExceptionClear();
  return false;
}

jfieldID Jni::FieldId(jclass type, const char* name, const char* descriptor) const {
  return Has(type) ? Checked(env_->GetFieldID(type, name, descriptor)) : nullptr;
}

jfieldID Jni::StaticFieldId(jclass type, const char* name, const char* descriptor) const {
  return Has(type) ? Checked(env_->GetStaticFieldID(type, name, descriptor)) : nullptr;
}

jmethodID Jni::MethodId(jclass type, const char* name, const char* descriptor) const {
  return Has(type) ? Checked(env_->GetMethodID(type, name, descriptor)) : nullptr;
}

jmethodID Jni::StaticMethodId(jclass type, const char* name, const char* descriptor) const {
  return Has(type) ? Checked(env_->GetStaticMethodID(type, name, descriptor)) : nullptr;
}

jobject Jni::ObjectField(jobject object, jfieldID field) const {
  return Has(object, field) ? env_->GetObjectField(object, field) : nullptr;
}

std::optional<jboolean> Jni::BooleanField(jobject object, jfieldID field) const {
  if (!Has(object, field)) return std::nullopt;
  return env_->GetBooleanField(object, field);
}

std::optional<jint> Jni::IntField(jobject object, jfieldID field) const {
  if (!Has(object, field)) return std::nullopt;
  return env_->GetIntField(object, field);
}

std::optional<jlong> Jni::LongField(jobject object, jfieldID field) const {
  if (!Has(object, field)) return std::nullopt;
  return env_->GetLongField(object, field);
}

jobject Jni::StaticObjectField(jclass type, jfieldID field) const {
  return Has(type, field) ? env_->GetStaticObjectField(type, field) : nullptr;
}

std::optional<jboolean> Jni::StaticBooleanField(jclass type, jfieldID field) const {
  if (!Has(type, field)) return std::nullopt;
  return env_->GetStaticBooleanField(type, field);
}

void Jni::SetField(jobject object, jfieldID field, jobject value) const {
  if (Has(object, field)) env_->SetObjectField(object, field, value);
}

void Jni::SetField(jobject object, jfieldID field, jint value) const {
  if (Has(object, field)) env_->SetIntField(object, field, value);
}

void Jni::SetField(jobject object, jfieldID field, jlong value) const {
  if (Has(object, field)) env_->SetLongField(object, field, value);
}

void Jni::SetStaticField(jclass type, jfieldID field, jobject value) const {
  if (Has(type, field)) env_->SetStaticObjectField(type, field, value);
}

void Jni::SetStaticField(jclass type, jfieldID field, jint value) const {
  if (Has(type, field)) env_->SetStaticIntField(type, field, value);
}

void Jni::SetStaticField(jclass type, jfieldID field, jlong value) const {
  if (Has(type, field)) env_->SetStaticLongField(type, field, value);
}

jarray Jni::NewPrimitiveArray(int element_bytes, jsize length) const {
  if (!Has()) return nullptr;
  if (element_bytes == 1) return Checked(env_->NewByteArray(length));
  if (element_bytes == 2) return Checked(env_->NewShortArray(length));
  if (element_bytes == 4) return Checked(env_->NewIntArray(length));
  return Checked(env_->NewLongArray(length));
}

jobjectArray Jni::NewObjectArray(jclass element, jsize length) const {
  return Has(element) ? Checked(env_->NewObjectArray(length, element, nullptr)) : nullptr;
}

jbyteArray Jni::NewBytes(std::string_view bytes) const {
  const auto length = static_cast<jsize>(bytes.size());
  auto* array = static_cast<jbyteArray>(NewPrimitiveArray(1, length));
  if (array != nullptr)
    env_->SetByteArrayRegion(array, 0, length, reinterpret_cast<const jbyte*>(bytes.data()));
  return array;
}

jstring Jni::NewString(const std::string& modified_utf8) const {
  return Has() ? Checked(env_->NewStringUTF(modified_utf8.c_str())) : nullptr;
}

jobject Jni::AllocateObject(jclass type) const {
  return Has(type) ? Checked(env_->AllocObject(type)) : nullptr;
}

jobject Jni::NewObject(jclass type, jmethodID constructor,
                       std::span<const jvalue> arguments) const {
  if (!Has(type, constructor)) return nullptr;
  jobject object = env_->NewObjectA(type, constructor, arguments.data());
  return Succeeded() ? object : nullptr;
}

jobject Jni::CallForObject(jobject receiver, jmethodID method,
                           std::span<const jvalue> arguments) const {
  if (!Has(receiver, method)) return nullptr;
  jobject result = env_->CallObjectMethodA(receiver, method, arguments.data());
  return Succeeded() ? result : nullptr;
}

std::optional<jint> Jni::CallForInt(jobject receiver, jmethodID method,
                                    std::span<const jvalue> arguments) const {
  if (!Has(receiver, method)) return std::nullopt;
  const jint result = env_->CallIntMethodA(receiver, method, arguments.data());
  return Succeeded() ? std::optional(result) : std::nullopt;
}

std::optional<jlong> Jni::CallForLong(jobject receiver, jmethodID method,
                                      std::span<const jvalue> arguments) const {
  if (!Has(receiver, method)) return std::nullopt;
  const jlong result = env_->CallLongMethodA(receiver, method, arguments.data());
  return Succeeded() ? std::optional(result) : std::nullopt;
}

bool Jni::CallStatic(jclass type, jmethodID method, std::span<const jvalue> arguments) const {
  if (!Has(type, method)) return false;
  env_->CallStaticVoidMethodA(type, method, arguments.data());
  return Succeeded();
}

jsize Jni::Length(jobject array) const {
  return Has(array) ? env_->GetArrayLength(static_cast<jarray>(array)) : 0;
}

jobject Jni::Element(jobject array, jsize index) const {
  if (index < 0 || index >= Length(array)) return nullptr;
  return env_->GetObjectArrayElement(static_cast<jobjectArray>(array), index);
}

bool Jni::SetElement(jobject array, jsize index, jobject value) const {
  if (!Has(array)) return false;
  env_->SetObjectArrayElement(static_cast<jobjectArray>(array), index, value);
  return Succeeded();
}

jobjectArray Jni::Slice(jobject array, jclass element, jsize first, jsize count) const {
  jobjectArray slice = NewObjectArray(element, count);
  for (jsize i = 0; slice != nullptr && i < count; ++i) {
    const LocalFrame frame(*this);
    if (!SetElement(slice, i, Element(array, first + i))) return nullptr;
  }
  return slice;
}

std::optional<std::string> Jni::Bytes(jbyteArray array, jint offset, jint length) const {
  if (!Has(array) || offset < 0 || length < 0 || length > Length(array) - offset)
    return std::nullopt;
  std::string bytes(length, '\0');
  env_->GetByteArrayRegion(array, offset, length, reinterpret_cast<jbyte*>(bytes.data()));
  return bytes;
}

std::optional<std::string> Jni::Text(jobject string) const {
  if (!Has(string)) return std::nullopt;
  auto* value = static_cast<jstring>(string);
  std::string text(env_->GetStringUTFLength(value), '\0');
  env_->GetStringUTFRegion(value, 0, env_->GetStringLength(value), text.data());
  return text;
}

std::pair<std::string_view, jsize> Jni::StartOfText(jobject string, std::span<char> room) const {
  if (!Has(string)) return {};
  auto* value = static_cast<jstring>(string);
  const jsize length = env_->GetStringLength(value);
  // A character takes up to three bytes, none of them zero. HotSpot adds a zero at the end.
  room.front() = 0;
  env_->GetStringUTFRegion(value, 0, std::min<jsize>(length, (room.size() - 1) / 3), room.data());
  return {room.data(), length};
}

int64_t Jni::FieldBits(jobject object, jfieldID field, char type) const {
  if (!Has(object, field)) return 0;
  if (type == 'Z') return env_->GetBooleanField(object, field);
  if (type == 'B') return env_->GetByteField(object, field);
  if (type == 'C') return env_->GetCharField(object, field);
  if (type == 'S') return env_->GetShortField(object, field);
  if (type == 'I') return env_->GetIntField(object, field);
  if (type == 'F') return std::bit_cast<int32_t>(env_->GetFloatField(object, field));
  if (type == 'D') return std::bit_cast<int64_t>(env_->GetDoubleField(object, field));
  return env_->GetLongField(object, field);
}

bool Jni::HasException() const { return Has() && env_->ExceptionCheck() != JNI_FALSE; }

void Jni::SatisfyJniCheck() const {
  if (Has()) env_->ExceptionCheck();
}

bool Jni::Succeeded() const {
  if (!HasException()) return true;
  env_->ExceptionClear();
  return false;
}

PendingException::PendingException(Jni jni)
    : jni_(jni), exception_(jni ? jni.env_->ExceptionOccurred() : nullptr) {
  if (exception_ != nullptr) jni.env_->ExceptionClear();
}

PendingException::~PendingException() {
  if (exception_ != nullptr) jni_.env_->Throw(exception_);
}

}  // namespace startrail
