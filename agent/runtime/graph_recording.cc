#include "agent/runtime/graph_recording.h"

#include <array>
#include <bit>
#include <vector>

#include "agent/core/reachable_objects.h"
#include "agent/graph/native_writes.h"
#include "agent/hotspot/vm/boot_class.h"
#include "agent/hotspot/vm/vm_flags.h"
#include "agent/runtime/unsafe_offsets.h"
#include "agent/sinks/message.h"
#include "proto/graph/graph_words.h"

namespace startrail {
namespace {

constexpr int kFirstVersionWithLockingMode = 21;
constexpr int kLockingOnStacks = 1;
// HotSpot's -XX:hashCode for 1, 2, 3 and so on.
constexpr int32_t kHashesInSequence = 3;
constexpr uint32_t kJniSite = 1;
constinit const BootClass kSystemClass("java/lang/System");
constinit const BootClass kReflectArrayClass("java/lang/reflect/Array");

jlong AddressOf(const void* pointer) {
  return static_cast<jlong>(reinterpret_cast<intptr_t>(pointer));
}

jvalue KeyOf(GraphKind kind) { return {.i = static_cast<jint>(GraphKey(kJniSite, kind))}; }

}  // namespace

// An id lies in an object's header, in the place of its identity hash. A bias would take that
// place, and a hash that the JVM chose at random could equal an id.
GraphRecording::GraphRecording(Session& session, FieldTables& tables)
    : session_(session), tables_(tables) {
  announced_.GrowTo(GraphCounters::kFirstId);
  session.object_ids().UseHashes(session.recorder().graph_counters().next_id);
  const VmFlags flags(session.structs());
  flags.OverrideSmallNumber("hashCode", kHashesInSequence);
  session.recorder().Emit(RecordId::kFlagChanged, {"hashCode", "3"});
  session.recorder().graph_counters().locks_on_stacks =
      session.java_version() < kFirstVersionWithLockingMode ||
      flags.GetSmallNumber("LockingMode") == kLockingOnStacks;
  if (flags.GetBool("UseBiasedLocking") != true) return;
  flags.OverrideBool("UseBiasedLocking", false);
  session.recorder().Emit(RecordId::kFlagChanged, {"UseBiasedLocking", "false"});
}

const char* GraphRecording::Measure(Jni jni) {
  const MutedScope own_work(session_.threads(), jni);
  jobject unsafe = ProbesUnsafe(jni);
  const auto method = [&](const char* name, const char* descriptor) {
    return jni.MethodId(kUnsafeClass.Get(jni), name, descriptor);
  };
  const auto read = [&](jobject holder, jlong offset) {
    return jni.CallForLong(unsafe, method("getLong", "(Ljava/lang/Object;J)J"),
                           std::array{jvalue{.l = holder}, jvalue{.j = offset}});
  };
  const auto tell = [&](const char* name, jint number) {
    jni.SetStaticField(probes_, jni.StaticFieldId(probes_, name, "I"), number);
  };

  jobject sample = jni.NewObjectArray(kObjectClass.Get(jni), 0);
  const uint64_t unhashed = read(sample, 0).value_or(0);
  const uint64_t hash = session_.jvmti().HashCode(sample).value_or(0);
  const uint64_t added = read(sample, 0).value_or(0) ^ unhashed;
  if (hash == 0 || hash >= GraphCounters::kFirstId / 2) return "hashes in sequence";
  const int shift = std::countr_zero(added) - std::countr_zero(hash);
  if (shift <= 0 || shift > 32 || hash << shift != added) return "a hash in each header";
  tell("hashShift", shift);

  const auto of_arrays = [&](const char* name) {
    return jni.CallForInt(unsafe, method(name, "(Ljava/lang/Class;)I"),
                          std::array{jvalue{.l = jni.ClassOf(sample)}});
  };
  const std::optional<jint> first = of_arrays("arrayBaseOffset0");
  const std::optional<jint> size = of_arrays("arrayIndexScale0");
  if (!first || !size) return "the layout of arrays";
  tell("firstElement", *first);
  tell("elementSize", *size);

  // Both kinds of id are tried on a field whose value is known.
  const FieldOffsets& offsets = tables_.offsets();
  jfieldID table = jni.StaticFieldId(probes_, "fieldSites", "J");
  jni.SetStaticField(probes_, table, AddressOf(tables_.sites()));
  jfieldID limit = jni.FieldId(kThreadClass.Get(jni), "startrailLimit", "J");
  const bool has_offsets =
      offsets.known() &&
      read(probes_, offsets.Of(table, /*is_static=*/true)) == AddressOf(tables_.sites()) &&
      read(session_.jvmti().CurrentThread(), offsets.Of(limit, /*is_static=*/false)) == -1;
  return has_offsets ? nullptr : "the offsets of fields";
}

void GraphRecording::GoLive(Jni jni, jclass probes, bool expects_ids) {
  probes_ = probes;
  if (const char* const lacks = Measure(jni)) {
    const std::string detail = "the object graph needs " + std::string(lacks);
    PrintMessage(detail + ", which this JVM does not give; the trace has no graph");
    return End("no-graph", detail);
  }
  stored_at_ =
      jni.StaticMethodId(probes, "graphStoredAt", "(ZLjava/lang/Object;JLjava/lang/Object;I)V");
  stored_element_ =
      jni.StaticMethodId(probes, "graphStoredElement", "(Ljava/lang/Object;ILjava/lang/Object;I)V");
  copying_ = jni.StaticMethodId(probes, "graphCopying",
                                "(Ljava/lang/Object;ILjava/lang/Object;IILjava/lang/Object;I)V");
  copied_ =
      jni.StaticMethodId(probes, "graphCopied", "(Ljava/lang/Object;ILjava/lang/Object;III)V");
  root_ = jni.StaticMethodId(probes, "graphRoot", "(Ljava/lang/Object;I)V");
  const auto tell = [&](const char* name, const void* address) {
    jni.SetStaticField(probes, jni.StaticFieldId(probes, name, "J"), AddressOf(address));
  };
  jni.SetStaticField(probes, jni.StaticFieldId(probes, "expectsIds", "I"), jint{expects_ids});
  tell("announced", announced_.data());
  tell("referenceFields", tables_.references());
  tell("graph", &session_.recorder().graph_counters());
  AnnounceExisting(jni);
  const WritingClasses writing{kSystemClass.Get(jni), kReflectArrayClass.Get(jni),
                               kUnsafeClass.Get(jni), UnsafeReferenceName(session_.java_version())};
  if (!ObserveJniStores(jni, writing, *this))
    session_.Untraced("native", "the references that JNI code writes cannot be seen");
}

// No other thread runs Java code yet. All get their ids first, so that none seems to be new.
void GraphRecording::AnnounceExisting(Jni jni) {
  const LocalFrame frame(jni);
  std::vector<jobject> objects = ReachableObjects(jni);
  std::erase_if(objects, [&](jobject object) { return jni.IsSame(object, probes_); });
  jmethodID announce = jni.StaticMethodId(probes_, "graphExisting", "(Ljava/lang/Object;)V");
  jmethodID scan = jni.StaticMethodId(probes_, "graphChanged", "(Ljava/lang/Object;I)V");
  for (jobject object : objects) CallProbe(jni, announce, {{.l = object}});
  for (jobject object : objects) CallProbe(jni, scan, {{.l = object}, KeyOf(GraphKind::kHoldsAt)});
}

jlong GraphRecording::OpenStage(Jni jni, jobject holder) {
  ThreadState& thread = session_.threads().Current();
  if (!thread.recording()) return 0;
  thread.window.Bind(jni, holder);
  const void* const stage = thread.log->EmptyGraphStage();
  thread.window.SetGraph(jni, stage);
  return AddressOf(stage);
}

void GraphRecording::EmptyStage(Jni /*jni*/) {
  session_.threads().Current().log->EmptyGraphStage();
}

void GraphRecording::OutOfIds(Jni /*jni*/) {
  End("object-ids", "the graph ends here, as it has no ids left for objects");
}

void GraphRecording::End(std::string_view reason, std::string_view detail) {
  if (!session_.recorder().graph_counters().ended.exchange(true))
    session_.recorder().Emit(RecordId::kLost, {reason, detail, 0});
}

jint GraphRecording::ExpectedId(Jni /*jni*/, jint class_id) {
  const auto& waiting = session_.threads().Current().unconstructed;
  for (size_t i = waiting.size(); i-- > 0;) {
    if (waiting[i].first == static_cast<ClassId>(class_id))
      return static_cast<jint>(static_cast<uint64_t>(waiting[i].second) & kMaxGraphId);
  }
  return 0;
}

jint GraphRecording::WriteOf(Jni jni, jobject member) {
  return static_cast<jint>(
      NativeWriteOf(jni, session_.classes().jvmti(), session_.java_version(), member));
}

jint GraphRecording::ClassIdOf(Jni jni, jclass type) {
  return static_cast<jint>(session_.classes().IdOf(jni, type));
}

void GraphRecording::CallProbe(Jni jni, jmethodID probe, std::initializer_list<jvalue> arguments) {
  const PendingException programs_own(jni);
  if (!jni.CallStatic(probes_, probe, arguments))
    session_.recorder().Emit(RecordId::kLost, {"stack-overflow", "a write by native code", 1});
}

void GraphRecording::OnPut(Jni jni, bool stored, jobject holder, jlong offset, jobject target) {
  CallProbe(jni, stored_at_,
            {{.z = static_cast<jboolean>(stored)},
             {.l = holder},
             {.j = offset},
             {.l = target},
             KeyOf(GraphKind::kStoreAt)});
}

void GraphRecording::OnField(Jni jni, jobject holder, jfieldID field, jobject target) {
  OnPut(jni, /*stored=*/true, holder, tables_.offsets().Of(field, /*is_static=*/false), target);
}

void GraphRecording::OnStaticField(Jni jni, jclass owner, jfieldID field, jobject target) {
  session_.Contained([&] {
    const LocalFrame frame(jni);
    const PendingException programs_own(jni);
    OnPut(jni, /*stored=*/true, tables_.Declaring(jni, owner, field),
          tables_.offsets().Of(field, /*is_static=*/true), target);
  });
}

void GraphRecording::OnElement(Jni jni, jobject array, jsize index, jobject target) {
  CallProbe(jni, stored_element_,
            {{.l = array}, {.i = index}, {.l = target}, KeyOf(GraphKind::kStoreElement)});
}

void GraphRecording::OnCopying(Jni jni, std::span<const jvalue, 5> given) {
  CallProbe(jni, copying_,
            {given[0],
             given[1],
             given[2],
             given[3],
             given[4],
             {.l = nullptr},
             KeyOf(GraphKind::kStoreElement)});
}

void GraphRecording::OnCopied(Jni jni, std::span<const jvalue, 5> given) {
  CallProbe(jni, copied_,
            {given[0], given[1], given[2], given[3], given[4], KeyOf(GraphKind::kStoreElement)});
}

void GraphRecording::OnNewGlobal(Jni jni, jobject object) {
  CallProbe(jni, root_, {{.l = object}, KeyOf(GraphKind::kHold)});
}

void GraphRecording::OnDeleteGlobal(Jni jni, jobject object) {
  CallProbe(jni, root_, {{.l = object}, KeyOf(GraphKind::kRelease)});
}

}  // namespace startrail
