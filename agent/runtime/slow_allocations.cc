#include "agent/runtime/slow_allocations.h"

#include <algorithm>

#include "agent/core/added_fields.h"

namespace startrail {
namespace {

// More than a stack can have under construction, so the oldest must have failed.
constexpr size_t kMaxUnconstructed = 1 << 20;

}  // namespace

ObjectId SlowAllocations::Expect(ThreadState& thread, ClassId class_id) {
  if (!with_ids_) return ObjectId::kNone;
  auto& waiting = thread.unconstructed;
  if (waiting.size() >= kMaxUnconstructed) {
    std::rotate(waiting.begin(), waiting.begin() + kMaxUnconstructed / 2, waiting.end());
    Abandon(thread, waiting.size() - kMaxUnconstructed / 2);
  }
  return waiting.emplace_back(class_id, session_.object_ids().Next()).second;
}

void SlowAllocations::Constructing(Jni jni, ThreadState& thread, jobject object, ClassId class_id) {
  auto& waiting = thread.unconstructed;
  for (size_t i = waiting.size(); i-- > 0;) {
    if (waiting[i].first != class_id) continue;
    session_.object_ids().Adopt(jni, object, class_id, waiting[i].second);
    Abandon(thread, i + 1);
    return waiting.pop_back();
  }
}

void SlowAllocations::Abandon(ThreadState& thread, size_t kept) {
  for (auto& waiting = thread.unconstructed; waiting.size() > kept; waiting.pop_back()) {
    thread.log->Emit(RecordId::kObjectFree, {waiting.back().second});
  }
}

void SlowAllocations::RecordInstance(Jni jni, ThreadState& thread, jclass type, ClassId class_id,
                                     ObjectId id, const Site& site) {
  session_.watched_objects().CatchUp(jni);
  const uint64_t size =
      instance_sizes_.Get(class_id, [&] { return facts_.InstanceSize(jni, type); });
  thread.log->Emit(RecordId::kObjectAlloc,
                   {id, class_id, size, false, site.method, site.position.offset});
}

void SlowAllocations::RecordObject(Jni jni, ThreadState& thread, jobject object, ClassId class_id,
                                   const Site& site) {
  session_.watched_objects().CatchUp(jni);
  const bool is_array =
      array_flags_.Get(class_id, [&] { return session_.classes().IsArray(class_id); }) != 0;
  const std::optional<jlong> grown = session_.jvmti().ObjectSize(object);
  if (!grown) return;
  const auto added = [&] { return AddedBytes(jni, jni.ClassOf(object)); };
  const uint64_t size = *grown - (is_array ? 0 : added_bytes_.Get(class_id, added));
  thread.log->Emit(
      RecordId::kObjectAlloc,
      {with_ids_ ? session_.object_ids().Adopt(jni, object, class_id) : ObjectId::kNone, class_id,
       size, is_array, site.method, site.position.offset});
}

void SlowAllocations::RecordArray(Jni jni, ThreadState& thread, jobject array, ClassId class_id,
                                  jint length, const Site& site) {
  session_.watched_objects().CatchUp(jni);
  const uint32_t kind =
      element_kinds_.Get(class_id, [&] { return facts_.ElementKind(jni, jni.ClassOf(array)); });
  thread.log->Emit(RecordId::kObjectAlloc,
                   {session_.object_ids().Adopt(jni, array, class_id), class_id,
                    facts_.ArraySize(kind, length), true, site.method, site.position.offset});
}

void SlowAllocations::RecordArrays(Jni jni, ThreadState& thread, jobject array, const Site& site) {
  const LocalFrame frame(jni);
  jclass type = jni.ClassOf(array);
  RecordObject(jni, thread, array, session_.classes().IdOf(jni, type), site);
  if (!OrEmpty(session_.classes().jvmti().ClassSignature(type)).starts_with("[[")) return;
  for (jsize i = 0, length = jni.Length(array); i < length; ++i) {
    const LocalFrame element_frame(jni);
    jobject inner = jni.Element(array, i);
    if (inner == nullptr) break;  // this dimension was left unmade
    RecordArrays(jni, thread, inner, site);
  }
}

}  // namespace startrail
