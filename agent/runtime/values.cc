#include "agent/runtime/values.h"

#include <array>
#include <string>
#include <utility>

#include "agent/hotspot/vm/boot_class.h"
#include "agent/instrument/probe_calls.h"
#include "agent/runtime/unsafe_offsets.h"

namespace startrail {
namespace {

// As in StartrailProbes.java.
constexpr jint kLackedRoom = 1 << 25;
static_assert(StagedRecords::kMostValues == kValuesAtOnce &&
              StagedRecords::kIsResult == kValueIsResult);

struct Box {
  constexpr Box(const char* name, const char* type)
      : name(name), kind(type[0]), owner(name), value(owner, "value", type) {}

  std::string_view name;
  char kind;
  BootClass owner;
  BootField value;
};

constinit const std::array<Box, 8> kBoxes = {{{"java/lang/Integer", "I"},
                                              {"java/lang/Long", "J"},
                                              {"java/lang/Boolean", "Z"},
                                              {"java/lang/Double", "D"},
                                              {"java/lang/Character", "C"},
                                              {"java/lang/Float", "F"},
                                              {"java/lang/Byte", "B"},
                                              {"java/lang/Short", "S"}}};
constinit const BootField kEnumName(kEnumClass, "name", "Ljava/lang/String;");
constinit const BootClass kStringClass("java/lang/String");
constinit const BootClass kThrowableClass("java/lang/Throwable");
constinit const BootField kDetailMessage(kThrowableClass, "detailMessage", "Ljava/lang/String;");

char* PutText(Jni jni, char* out, jobject string, JavaValue value) {
  if (string == nullptr) return PutJavaValue(out, {});
  std::array<char, 3 * kMaxValueChars + 1> room;  // NOLINT: it is written before it is read
  std::tie(value.text, value.number) = jni.StartOfText(string, room);
  return PutJavaValue(out, value);
}

}  // namespace

void Values::GoLive(Jni jni, jclass probes) {
  if (!on_) return;
  const MutedScope own_work(session_.threads(), jni);
  const auto field = [&](const BootClass& owner, const char* name) {
    return UnsafeOffset(jni, owner, name);
  };
  // The public method's result has changed its type.
  const std::optional<jlong> first_byte = jni.CallForInt(
      ProbesUnsafe(jni),
      jni.MethodId(kUnsafeClass.Get(jni), "arrayBaseOffset0", "(Ljava/lang/Class;)I"),
      std::array{jvalue{.l = jni.ClassOf(jni.NewBytes(""))}});
  const auto tell = [&](const char* constant, std::optional<jlong> offset) {
    if (offset) jni.SetStaticField(probes, jni.StaticFieldId(probes, constant, "J"), *offset);
    return offset.has_value();
  };
  can_stage_ = tell("firstByte", first_byte) && tell("stringBytes", field(kStringClass, "value")) &&
               tell("stringCoder", field(kStringClass, "coder")) &&
               tell("enumName", field(kEnumClass, "name")) &&
               tell("narrowBox", field(kBoxes[0].owner, "value")) &&
               tell("wideBox", field(kBoxes[1].owner, "value"));
}

void Values::Record(Jni jni, jobject first, jlong first_bits, jobject second, jlong second_bits,
                    jobject third, jlong third_bits, jint kinds, jint method) {
  ThreadState& thread = session_.threads().Current();
  if (!thread.recording() || !thread.in_flow()) return;
  const RecordId event =
      (kinds & kValueIsResult) != 0 ? RecordId::kMethodResult : RecordId::kMethodArguments;
  const bool lacked_room = (kinds & kLackedRoom) != 0;
  std::array<char, kValuesAtOnce * JavaValue::kMaxBytes> bytes;  // NOLINT: as above
  char* end = bytes.data();
  for (const auto& [object, bits] :
       {std::pair(first, first_bits), {second, second_bits}, {third, third_bits}}) {
    const auto kind = static_cast<char>(std::exchange(kinds, kinds >> 8));
    if (kind == 0) break;
    end = kind == JavaValue::kObject ? PutObject(jni, end, object, static_cast<ClassId>(bits))
                                     : PutJavaValue(end, {kind, bits});
  }
  thread.log->Emit(event, {method, std::string_view(bytes.data(), end)});
  if (can_stage_ && lacked_room) thread.window.SetStage(jni, thread.log->EmptyStage());
}

void Values::RecordMessage(Jni jni, ThreadState& thread, jobject exception) {
  if (!on_) return;
  std::array<char, JavaValue::kMaxBytes> bytes{};
  char* const end = PutText(jni, bytes.data(), jni.ObjectField(exception, kDetailMessage.Get(jni)),
                            {JavaValue::kString});
  thread.log->Emit(RecordId::kExceptionMessage, {std::string_view(bytes.data(), end)});
}

char* Values::PutObject(Jni jni, char* out, jobject object, ClassId class_id) {
  if (object == nullptr) return PutJavaValue(out, {});
  const auto find_kind = [&] { return static_cast<uint8_t>(KindOf(jni, object)); };
  const auto kind =
      static_cast<char>(class_id == ClassId::kNone ? find_kind() : kinds_.Get(class_id, find_kind));
  if (kind == JavaValue::kString) return PutText(jni, out, object, {kind});
  if (kind == JavaValue::kEnum)
    return PutText(jni, out, jni.ObjectField(object, kEnumName.Get(jni)), {kind, 0, class_id});
  for (const Box& box : kBoxes) {
    if (box.kind == kind)
      return PutJavaValue(out, {kind, jni.FieldBits(object, box.value.Get(jni), kind)});
  }
  return PutJavaValue(out, {kind, kind == JavaValue::kArray ? jni.Length(object) : 0, class_id,
                            session_.object_ids().Of(object)});
}

char Values::KindOf(Jni jni, jobject object) const {
  const LocalFrame frame(jni);
  const std::string signature = OrEmpty(session_.jvmti().ClassSignature(jni.ClassOf(object)));
  if (signature.starts_with('[')) return JavaValue::kArray;
  if (signature == "Ljava/lang/String;") return JavaValue::kString;
  for (const Box& box : kBoxes) {
    if (signature == "L" + std::string(box.name) + ";") return box.kind;
  }
  return jni.IsInstance(object, kEnumClass.Get(jni)) ? JavaValue::kEnum : JavaValue::kObject;
}

}  // namespace startrail
