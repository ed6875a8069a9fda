#include "agent/probes/runtime/young_objects.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "agent/core/session.h"

namespace startrail {
namespace {

constexpr size_t kFreesAtOnce = 4096;

// Each object that such an event names for the first time would cost a sweep.
bool OftenNamesOldObjects(const RecordType& type) {
  const RecordId id{type.id};
  return id != RecordId::kObjectAlloc && id != RecordId::kObjectFree &&
         (type.FindField("obj_id") || type.FindField("object"));
}

YoungObjects* young_objects = nullptr;
void (*collect)(JNIEnv*, jobject) = nullptr;

// A program that asks for collections may allocate nothing between them.
void JNICALL Collect(JNIEnv* jni, jobject runtime) {
  collect(jni, runtime);
  try {
    if (jni->ExceptionCheck() == 0) young_objects->CatchUp(jni);
  } catch (const std::exception& error) {
    young_objects->Contain(error);
  }
}

}  // namespace

absl::Status YoungObjects::Start() {
  const Spec& spec = session().spec();
  // A dump must find every id in a tag, while other threads go on allocating.
  defers_ = spec.Wants(RecordId::kObjectFree) && !session().options().heap_dump.HasTrigger() &&
            spec.heap_dump_methods.empty() &&
            std::ranges::none_of(spec.schema.types, OftenNamesOldObjects);
  if (!defers_) return absl::OkStatus();
  session().object_ids().tag_deferred = [this] {
    JNIEnv* jni = nullptr;
    session().vm()->GetEnv(reinterpret_cast<void**>(&jni), JNI_VERSION_1_8);
    Sweep(jni, /*tag_survivors=*/true);
  };
  young_objects = this;
  wrappers_.Wrap("Ljava/lang/Runtime;", "gc", "()V", &Collect, &collect);
  jvmtiCapabilities capabilities{};
  capabilities.can_generate_garbage_collection_events = 1;
  jvmtiEventCallbacks callbacks{};
  callbacks.GarbageCollectionFinish = Callback<&YoungObjects::OnGcFinish>;
  return Listen(capabilities, callbacks);
}

void YoungObjects::OnVmDeath(JNIEnv* jni) {
  if (collected_.exchange(false)) Sweep(jni, /*tag_survivors=*/false);
  const std::lock_guard wait_for_other_threads(sweep_mutex_);
}

ObjectId YoungObjects::Adopt(JNIEnv* jni, jobject object, ObjectId id) {
  ObjectIds& ids = session().object_ids();
  if (!defers_) return ids.Adopt(object, id);
  const Young young{jni->NewWeakGlobalRef(object), id == ObjectId::kNone ? ids.Next() : id};
  const std::lock_guard lock(mutex_);
  objects_.push_back(young);
  return young.id;
}

void YoungObjects::Sweep(JNIEnv* jni, bool tag_survivors) {
  const std::lock_guard sweeping(sweep_mutex_);
  std::unique_lock lock(mutex_);
  const std::deque<Young> objects = std::exchange(objects_, {});
  lock.unlock();
  std::vector<uint64_t> dead;
  const auto record = [&] {
    session().recorder().EmitEach(RecordId::kObjectFree, dead);
    dead.clear();
  };
  for (const Young& young : objects) {
    // A concurrent collector can clear the reference between these two.
    if (jni->IsSameObject(young.object, nullptr) != 0 ||
        (tag_survivors && !session().object_ids().Tag(young.object, young.id))) {
      dead.push_back(static_cast<uint64_t>(young.id));
    }
    jni->DeleteWeakGlobalRef(young.object);
    if (dead.size() == kFreesAtOnce) record();
  }
  record();
}

}  // namespace startrail
