#include "agent/probes/runtime/watched_objects.h"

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

WatchedObjects* watched_objects = nullptr;
void (*collect)(JNIEnv*, jobject) = nullptr;

// A program that asks for collections may allocate nothing between them.
void JNICALL Collect(JNIEnv* jni, jobject runtime) {
  collect(jni, runtime);
  try {
    if (jni->ExceptionCheck() == 0) watched_objects->CatchUp(jni);
  } catch (const std::exception& error) {
    watched_objects->Contain(error);
  }
}

}  // namespace

absl::Status WatchedObjects::Start() {
  const Spec& spec = session().spec();
  // A dump must find every id in a tag, while other threads go on allocating.
  defers_ = spec.Wants(RecordId::kObjectFree) && !session().options().heap_dump.HasTrigger() &&
            spec.heap_dump_methods.empty() &&
            std::ranges::none_of(spec.schema.types, OftenNamesOldObjects);
  if (!defers_) return absl::OkStatus();
  session().object_ids().tag_deferred = [this] {
    JNIEnv* jni = nullptr;
    session().vm()->GetEnv(reinterpret_cast<void**>(&jni), JNI_VERSION_1_8);
    TagSurvivors(jni);
  };
  watched_objects = this;
  wrappers_.Wrap("Ljava/lang/Runtime;", "gc", "()V", &Collect, &collect);
  jvmtiCapabilities capabilities{};
  capabilities.can_generate_garbage_collection_events = 1;
  jvmtiEventCallbacks callbacks{};
  callbacks.GarbageCollectionFinish = Callback<&WatchedObjects::OnGcFinish>;
  return Listen(capabilities, callbacks);
}

void WatchedObjects::OnVmDeath(JNIEnv* jni) {
  if (defers_) Sweep(jni);
}

ObjectId WatchedObjects::Adopt(JNIEnv* jni, jobject object, ObjectId id) {
  ObjectIds& ids = session().object_ids();
  if (!defers_) return ids.Adopt(object, id);
  const Watched watched{jni->NewWeakGlobalRef(object), id == ObjectId::kNone ? ids.Next() : id};
  const std::lock_guard lock(mutex_);
  newest_.push_back(watched);
  return watched.id;
}

void WatchedObjects::Sweep(JNIEnv* jni) {
  const std::lock_guard sweeping(sweep_mutex_);
  RemoveDead(jni, tagged_);
  SweepUntagged(jni);
}

void WatchedObjects::TagSurvivors(JNIEnv* jni) {
  const std::lock_guard sweeping(sweep_mutex_);
  SweepUntagged(jni);
  for (; !survivors_.empty(); survivors_.pop_front()) {
    session().object_ids().Tag(survivors_.front().object, survivors_.front().id);
    tagged_.push_back(survivors_.front());
  }
}

void WatchedObjects::SweepUntagged(JNIEnv* jni) {
  std::unique_lock lock(mutex_);
  std::deque<Watched> newest = std::exchange(newest_, {});
  lock.unlock();
  RemoveDead(jni, survivors_);
  RemoveDead(jni, newest);
  survivors_.insert(survivors_.end(), newest.begin(), newest.end());
}

void WatchedObjects::RemoveDead(JNIEnv* jni, std::deque<Watched>& objects) {
  // The JVM chooses its collector after the agent has started.
  if (!references_) references_.emplace(session().structs(), session().java_version());
  std::vector<uint64_t> dead;
  const auto record = [&] {
    session().recorder().EmitEach(RecordId::kObjectFree, dead);
    dead.clear();
  };
  // If memory runs out on the way, no deleted reference stays on the list.
  std::deque<Watched> alive = std::exchange(objects, {});
  std::erase_if(alive, [&](const Watched& watched) {
    if (!references_->IsCleared(jni, watched.object)) return false;
    dead.push_back(static_cast<uint64_t>(watched.id));
    jni->DeleteWeakGlobalRef(watched.object);
    if (dead.size() == kFreesAtOnce) record();
    return true;
  });
  objects = std::move(alive);
  record();
}

}  // namespace startrail
