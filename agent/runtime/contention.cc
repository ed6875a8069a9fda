#include "agent/runtime/contention.h"

#include <atomic>
#include <mutex>

#include "absl/container/flat_hash_map.h"
#include "agent/runtime/probes_class.h"
#include "proto/records/ids.h"

namespace startrail {
namespace {

class Contention : public EventSource {
 public:
  using EventSource::EventSource;

  absl::Status Start() override {
    if (!session().spec().Wants(RecordId::kMonitorContendedExit)) return absl::OkStatus();
    capabilities().can_generate_monitor_events = 1;
    callbacks().MonitorContendedEnter = Callback<&Contention::Count<1>>;
    callbacks().MonitorContendedEntered = Callback<&Contention::Count<-1>>;
    return Listen();
  }

  void OnVmInit(Jni jni) override {
    jclass probes = kProbesBootClass.Get(jni);
    jfieldID field = jni.StaticFieldId(probes, "contenders", "I");
    const std::lock_guard lock(mutex_);
    probes_ = probes;
    contenders_field_ = field;
  }

  bool IsContended(jobject monitor) {
    if (!any_waits_) return false;
    const ObjectId id = session().object_ids().Of(monitor);
    const std::lock_guard lock(mutex_);
    return waiting_.contains(id);
  }

 private:
  template <int kChange>
  void Count(Jni jni, jthread /*thread*/, jobject monitor) {
    const ObjectId id = session().object_ids().Of(monitor);
    const std::lock_guard lock(mutex_);
    if ((waiting_[id] += kChange) <= 0) waiting_.erase(id);
    any_waits_ = !waiting_.empty();
    // While this is zero, the probes at exits stay out of native code.
    if (probes_ != nullptr) {
      jni.SetStaticField(probes_, contenders_field_, static_cast<jint>(waiting_.size()));
    }
  }

  jclass probes_ = nullptr;
  jfieldID contenders_field_ = nullptr;
  std::atomic<bool> any_waits_ = false;
  std::mutex mutex_;
  absl::flat_hash_map<ObjectId, int> waiting_;
};

}  // namespace

ContentionTest AddContention(Session& session) {
  return std::bind_front(&Contention::IsContended, &session.Add<Contention>());
}

}  // namespace startrail
