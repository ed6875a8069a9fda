#include "agent/heap/heap_dumps.h"

#include <atomic>
#include <bit>
#include <cstdint>
#include <exception>
#include <mutex>
#include <string>

#include "agent/core/agent_thread.h"
#include "agent/heap/dump_queue.h"
#include "agent/heap/heap_dumper.h"
#include "agent/jvm/jvmti.h"

namespace startrail {
namespace {

constexpr int kMaxOomDumps = 4;

thread_local bool on_dumping_thread = false;

class HeapDumps;
// A native method gets no pointer of its own, so only one session can wrap Runtime.gc.
std::atomic<HeapDumps*> gc_waiter = nullptr;
std::atomic<void(JNICALL*)(Jni, jobject)> real_gc = nullptr;

// Dumps are taken on a thread of the agent's, so they need no stack, heap or identity hashes from
// the thread that sets them off.
class HeapDumps : public EventSource {
 public:
  using EventSource::EventSource;

  absl::Status Start() override {
    const HeapDumpOptions& when = session().options().heap_dump;
    if (!when.HasTrigger() && session().spec().heap_dump_methods.empty()) return absl::OkStatus();
    capabilities().can_get_line_numbers = 1;
    capabilities().can_get_source_file_name = 1;
    if (when.on_signal) callbacks().DataDumpRequest = Callback<&HeapDumps::OnSignal>;
    if (when.on_oom) {
      capabilities().can_generate_resource_exhaustion_heap_events = 1;
      capabilities().can_generate_resource_exhaustion_threads_events = 1;
      callbacks().ResourceExhausted = Callback<&HeapDumps::OnExhausted>;
    }
    if (when.HasGcTrigger()) {
      capabilities().can_generate_garbage_collection_events = 1;
      callbacks().GarbageCollectionFinish = Callback<&HeapDumps::OnGcFinish>;
    }
    if (when.HasGcTrigger() && !session().late()) {
      capabilities().can_generate_native_method_bind_events = 1;
      callbacks().NativeMethodBind = Callback<&HeapDumps::OnNativeBind>;
    }
    session().on_dump_method = [this](Jni /*jni*/, MethodId /*method*/) {
      Dump("method").IgnoreError();
    };
    return Listen();
  }

  void OnVmInit(Jni jni) override {
    if (!jvmti()) return;
    const MutedScope muted(session().threads(), jni);
    if (session().options().heap_dump.on_oom) session().QuietExhaustionLog(jni);
    const absl::Status status =
        StartAgentThread(jvmti(), jni, "heap dumps", [this](Jni own) { Serve(own); });
    serving_ = status.ok();
    if (!status.ok()) Report(status);
  }

  void OnReady() override {
    if (session().options().heap_dump.at_start) Dump("start").IgnoreError();
  }

  void OnVmDeath(Jni /*jni*/) override {
    if (session().options().heap_dump.at_exit) Dump("exit").IgnoreError();
    queue_.Close();
  }

  void OnDetach(Jni /*jni*/) override { queue_.Close(); }

  absl::Status Dump(const char* trigger) {
    if (serving_ && !on_dumping_thread && !queue_.Run(trigger)) {
      return absl::UnavailableError("the JVM ended before the dump");
    }
    const std::lock_guard lock(status_mutex_);
    return last_status_;
  }

 private:
  void Serve(Jni jni) {
    on_dumping_thread = true;
    HeapDumper dumper(session(), jvmti(), jni);
    queue_.Serve([&](const char* trigger) {
      try {
        const MutedScope muted(session().threads(), jni);
        const absl::StatusOr<uint64_t> bytes = dumper.Dump(trigger);
        last_dump_bytes_ = bytes.value_or(0);
        Report(bytes.status());
      } catch (const std::exception& error) {
        Report(absl::InternalError(error.what()));
      }
    });
  }

  void Report(const absl::Status& status) {
    if (!status.ok()) {
      session().recorder().Emit(RecordId::kLost, {"heap-dump", std::string(status.message()), 1});
    }
    const std::lock_guard lock(status_mutex_);
    last_status_ = status;
  }

  // The heap cannot be walked from here, so the program runs on until the walk stops it.
  void OnGcFinish() {
    if (!serving_) return;
    const HeapDumpOptions& when = session().options().heap_dump;
    const uint64_t number = ++collections_;
    const bool due = (when.every_nth_gc != 0 && number % when.every_nth_gc == 0) ||
                     (when.at_doubling_gcs && std::has_single_bit(number));
    if (!due || queue_.Post("gc")) return;
    session().recorder().Emit(
        RecordId::kLost, {"heap-dump", "collections came faster than dumps could be taken", 1});
  }

  void OnSignal() { Dump("signal").IgnoreError(); }

  void OnExhausted(Jni /*jni*/, jint flags, const void* /*reserved*/, const char* /*description*/) {
    if ((flags & JVMTI_RESOURCE_EXHAUSTED_OOM_ERROR) == 0 || on_dumping_thread) return;
    // Other threads that run out wait here too, and so keep what they hold until it is dumped.
    const std::lock_guard lock(exhausted_mutex_);
    if (oom_dumps_ == kMaxOomDumps || (oom_dumps_ > 0 && !HeapIsNewlyFull())) return;
    ++oom_dumps_;
    Dump("oom").IgnoreError();
  }

  // Errors come in storms, which one dump explains. But the first may be for a single absurd array,
  // and must not use up the dump that a full heap needs later.
  bool HeapIsNewlyFull() const {
    const auto ask = [&](const char* function) {
      const auto call = reinterpret_cast<jlong (*)()>(session().structs().Symbol(function));
      return call == nullptr ? 0 : call();
    };
    const jlong used = ask("JVM_TotalMemory") - ask("JVM_FreeMemory");
    return used > ask("JVM_MaxMemory") / 2 && used / 2 > static_cast<jlong>(last_dump_bytes_);
  }

  // A program that calls System.gc() marks the very point that it wants dumped, so that call waits.
  void OnNativeBind(Jni jni, jthread /*thread*/, jmethodID method, void* address,
                    void** new_address) {
    if (!session().live() || OrEmpty(jvmti().DescribeMethod(method)).name != "gc") return;
    const LocalFrame frame(jni);
    if (jvmti().ClassSignature(jvmti().DeclaringClass(method)) != "Ljava/lang/Runtime;") return;
    // Two threads may bind the method at once.
    HeapDumps* waiter = nullptr;
    if (!gc_waiter.compare_exchange_strong(waiter, this) && waiter != this) return;
    real_gc = reinterpret_cast<decltype(real_gc)::value_type>(address);
    *new_address = reinterpret_cast<void*>(&CollectAndWait);
  }

  static void JNICALL CollectAndWait(Jni jni, jobject runtime) {
    real_gc.load()(jni, runtime);
    gc_waiter.load()->queue_.Drain();
  }

  DumpQueue queue_;
  std::atomic<bool> serving_ = false;
  std::atomic<uint64_t> collections_ = 0;
  std::mutex exhausted_mutex_;
  int oom_dumps_ = 0;
  std::atomic<uint64_t> last_dump_bytes_ = 0;
  std::mutex status_mutex_;
  absl::Status last_status_;
};

}  // namespace

DumpHeap AddHeapDumps(Session& session) {
  return std::bind_front(&HeapDumps::Dump, &session.Add<HeapDumps>());
}

}  // namespace startrail
