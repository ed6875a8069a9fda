// Owns the agent's state for one trace. It is never destroyed, because daemon threads run probes
// and callbacks until the process is gone.
#pragma once

#include <atomic>
#include <functional>
#include <initializer_list>
#include <memory>
#include <mutex>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "agent/core/classes.h"
#include "agent/core/event_source.h"
#include "agent/core/object_ids.h"
#include "agent/core/sites.h"
#include "agent/core/threads.h"
#include "agent/hotspot/vm/vm_structs.h"
#include "agent/jvm/jvmti.h"
#include "agent/options/options.h"
#include "agent/output/recorder.h"

namespace startrail {

class Session : public EventSource {
 public:
  static absl::StatusOr<Session*> Open(JavaVM* vm, AgentOptions options, bool late = false);

  // Sources are started, and told of the JVM's phases, in the order in which they are added.
  template <typename Source, typename... Arguments>
  Source& Add(Arguments&&... arguments) {
    auto source = std::make_unique<Source>(*this, std::forward<Arguments>(arguments)...);
    Source& added = *source;
    Add(std::move(source));
    return added;
  }
  void Add(std::unique_ptr<EventSource> source) { sources_.push_back(std::move(source)); }
  absl::Status Start() override;
  // Takes the place of Start in a JVM that is already running.
  absl::Status StartLate(Jni jni);
  // Ends the trace, and gives the JVM back every callback, capability and tag.
  void Detach(Jni jni);

  // Ends the trace of a JVM that is about to exit. The thread need not be attached.
  void End(Jni jni);
  // The same where the JVM can no longer be called. Only what has been logged is written.
  void FinishTrace();

  JavaVM* vm() const { return vm_; }
  // 17 for JDK 17.0.2.
  int java_version() const { return java_version_; }
  const VmStructs& structs() const { return structs_; }
  const AgentOptions& options() const { return options_; }
  const Spec& spec() const { return options_.spec; }
  const RunDescription& run() const { return run_; }
  Environments& environments() { return environments_; }
  Recorder& recorder() { return *recorder_; }
  Classes& classes() { return *classes_; }
  Threads& threads() { return *threads_; }
  Sites& sites() { return *sites_; }
  ObjectIds& object_ids() { return *object_ids_; }
  WatchedObjects& watched_objects() { return *watched_objects_; }
  // Whether VMInit has passed.
  bool live() const { return live_; }
  // Whether to ask for events from before the module system is up.
  bool early() const;
  // Whether events about classes and threads, and with them stack walks, start before the module
  // system. From JDK 19, HotSpot would then keep two records of the main thread, and at exit
  // write through the stale one to freed memory.
  bool sees_early_classes() const { return java_version_ < 19; }
  // Whether VMInit had passed before the agent came.
  bool late() const { return late_; }

  // Records the part of its path that a frame has run, so that what comes next follows it.
  void EmitPartialPath(ThreadState& thread, Token token) const;
  // Records an event of the current thread, which stands at `site`, unless that is left out.
  void Record(const Site& site, RecordId id, std::initializer_list<Value> values);

  void Untraced(ClassId class_id, MethodId method, std::string_view reason,
                std::string_view detail);
  void Untraced(std::string_view reason, std::string_view detail) {
    Untraced(ClassId::kNone, MethodId::kNone, reason, detail);
  }
  // Tells the user and the trace what a self-check has found. Missing events need Untraced too.
  void Lacks(const std::string& what, const std::string& effect);
  // Leaves alone a flag that the user set, and records a change in the trace.
  void SetFlag(std::string_view name, bool value);
  // Keeps HotSpot from logging each ResourceExhausted on stdout. Gives false if it cannot.
  bool QuietExhaustionLog(Jni jni);

  // The engines call this on entry to a method of Spec::heap_dump_methods.
  std::function<void(Jni, MethodId)> on_dump_method;
  // Comes before the word for a part of a path.
  std::function<void(ThreadState&, uint32_t word)> on_partial_path;
  // Each platform thread calls these as it starts, also before VMInit, and as it ends.
  std::function<void(Jni, jthread)> on_thread_start;
  std::function<void(Jni)> on_thread_end;
  // From VMInit on, a new platform thread calls this after its ThreadStart record.
  std::function<void(Jni, jthread)> on_thread_announced;
  // Comes before a manual window opens, and after it has closed.
  std::function<void(Jni, bool open)> on_manual_window;

 private:
  Session(JavaVM* vm, AgentOptions options);
  absl::Status Connect();

  void VmStart(Jni jni);
  void VmInit(Jni jni, jthread thread);
  void TryWeakReferences(Jni jni);
  void TellOfStackWalks();

  void OnThreadFree(jlong tag) { threads_->Freed(tag); }

  JavaVM* vm_;
  int java_version_ = 0;
  VmStructs structs_;
  AgentOptions options_;
  RunDescription run_;
  std::unique_ptr<Recorder> recorder_;
  std::optional<Classes> classes_;
  std::optional<Threads> threads_;
  std::optional<Sites> sites_;
  std::optional<WatchedObjects> watched_objects_;
  std::optional<ObjectIds> object_ids_;
  Jvmti own_jvmti_;
  std::vector<std::unique_ptr<EventSource>> sources_;
  std::atomic<bool> live_ = false;
  bool late_ = false;
  Environments environments_{vm_};
  std::once_flag ended_;
  std::optional<bool> exhaustion_log_quiet_;
};

}  // namespace startrail
