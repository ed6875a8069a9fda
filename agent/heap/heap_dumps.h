// Takes a heap dump whenever the options or the spec ask for one.
#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>

#include "agent/core/event_source.h"
#include "agent/heap/dump_queue.h"
#include "agent/jvm/jvmti.h"

namespace startrail {

// Dumps are taken on a thread of the agent's, so they need no stack, heap or identity hashes from
// the thread that sets them off.
class HeapDumps : public EventSource {
 public:
  using EventSource::EventSource;

  absl::Status Start() override;
  void OnVmInit(Jni jni) override;
  void OnReady() override;
  void OnVmDeath(Jni jni) override;
  void OnDetach(Jni /*jni*/) override { queue_.Close(); }

  // Returns once the dump is taken. Does nothing before VMInit, or on the thread that dumps.
  absl::Status Dump(const char* trigger);

 private:
  void Serve(Jni jni);
  void Report(const absl::Status& status);
  void OnGcFinish();
  void OnSignal();
  void OnExhausted(Jni jni, jint flags, const void* reserved, const char* description);
  bool HeapIsNewlyFull() const;
  void OnNativeBind(Jni jni, jthread thread, jmethodID method, void* address, void** new_address);
  static void JNICALL CollectAndWait(Jni jni, jobject runtime);

  DumpQueue queue_;
  std::atomic<bool> serving_ = false;
  std::atomic<uint64_t> collections_ = 0;
  std::mutex exhausted_mutex_;
  int oom_dumps_ = 0;
  std::atomic<uint64_t> last_dump_bytes_ = 0;
  std::mutex status_mutex_;
  absl::Status last_status_;
};

}  // namespace startrail
