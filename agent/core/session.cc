#include "agent/core/session.h"

#include <fstream>
#include <string>

#include "absl/strings/str_cat.h"
#include "agent/core/engine_needs.h"
#include "agent/hotspot/vm/class_sharing.h"
#include "agent/hotspot/vm/tested_releases.h"
#include "agent/hotspot/vm/vm_flags.h"
#include "agent/hotspot/vm/vm_log.h"
#include "agent/sinks/message.h"
#include "base/resource_limits.h"
#include "proto/container/command_line.h"
#include "proto/flow/words.h"

namespace startrail {
namespace {

std::vector<std::string> MaskedCommandLine(Jvmti jvmti) {
  std::vector<std::string> words;
  std::ifstream in("/proc/self/cmdline");
  for (std::string word; std::getline(in, word, '\0');) words.push_back(word);
  RestoreMain(words, OrEmpty(jvmti.SystemProperty("sun.java.command")));
  return MaskSecrets(std::move(words));
}

}  // namespace

Session::Session(JavaVM* vm, AgentOptions options)
    : EventSource(*this), vm_(vm), structs_(vm), options_(std::move(options)) {}

absl::StatusOr<Session*> Session::Open(JavaVM* vm, AgentOptions options, bool late) {
  std::unique_ptr<Session> session(new Session(vm, std::move(options)));
  session->live_ = session->late_ = late;
  const absl::Status status = session->Connect();
  if (status.ok()) return session.release();
  session->environments_.Dispose();
  return status;
}

// The JVM refuses an AOT cache to an agent that asks for them.
bool Session::early() const {
  return !live_ && (NeedsClassFiles(spec()) || !UsesAotCache(structs_));
}

absl::Status Session::Connect() {
  jvmtiCapabilities tags = jvmtiCapabilities();
  tags.can_tag_objects = 1;
  tags.can_generate_object_free_events = 1;
  const absl::StatusOr<Jvmti> own = environments_.Create(tags, early(), /*open=*/false);
  const absl::StatusOr<Jvmti> class_tags = environments_.Create(tags, early(), /*open=*/true);
  const absl::StatusOr<Jvmti> object_tags = environments_.Create(tags, early(), /*open=*/true);
  for (const auto* environment : {&own, &class_tags, &object_tags}) {
    if (!environment->ok()) return environment->status();
  }
  own_jvmti_ = *own;
  java_version_ = own_jvmti_.JavaVersion().value_or(0);

  run_ = {absl::StrCat(OrEmpty(own_jvmti_.SystemProperty("java.vm.name")), " ",
                       OrEmpty(own_jvmti_.SystemProperty("java.vm.version"))),
          MaskedCommandLine(own_jvmti_), options_.engine == Engine::kStep ? "step" : "probe",
          spec().Expand()};
  if (structs_.Symbol("gHotSpotVMStructs") == nullptr) {
    return absl::FailedPreconditionError(absl::StrCat("Startrail needs HotSpot, not ", run_.jvm));
  }
  if (options_.engine == Engine::kStep && spec().Wants(RecordId::kPathCounts)) {
    return absl::InvalidArgumentError("engine=step has no paths to count; use spec=bytecode");
  }
  if (!late_) {
    if (absl::Status status = CheckClassSharing(structs_, NeedsClassFiles(spec())); !status.ok()) {
      return status;
    }
  }
  absl::StatusOr<std::unique_ptr<Recorder>> recorder =
      Recorder::Open(options_.output, spec().schema, run_, spec().window);
  if (!recorder.ok()) return recorder.status();
  recorder_ = *std::move(recorder);
  if (const ResourceLimits& limits = ResourceLimits::Own(); limits.buffer_divisor() > 1) {
    recorder_->Emit(RecordId::kFlagChanged,
                    {"buffers", absl::StrCat("1/", limits.buffer_divisor(), ", for a limit of ",
                                             limits.memory_bytes.value_or(0) >> 20, " MB")});
  }
  classes_.emplace(*class_tags, *recorder_);
  const bool has_probes = NeedsEngine(spec()) && !late_ && options_.engine != Engine::kStep;
  threads_.emplace(vm_, own_jvmti_, *recorder_, spec().scope,
                   /*asks_for_mounts=*/java_version_ >= 19 && (late_ || !NeedsEngine(spec())));
  sites_.emplace(own_jvmti_, structs_, java_version_, *classes_, *threads_);
  watched_objects_.emplace(structs_, *recorder_);
  // A dump must find every id in a tag, while other threads go on allocating.
  object_ids_.emplace(vm_, *object_tags,
                      spec().Wants(RecordId::kObjectFree) ? &*watched_objects_ : nullptr,
                      has_probes && CanDeferTags(spec()) && !options_.heap_dump.HasTrigger());
  return absl::OkStatus();
}

absl::Status Session::Start() {
  for (const auto& source : sources_) {
    if (absl::Status status = source->Start(); !status.ok()) return status;
  }
  callbacks().VMStart = Callback<&Session::VmStart>;
  callbacks().VMInit = Callback<&Session::VmInit>;
  callbacks().VMDeath = Callback<&Session::End>;
  callbacks().ObjectFree = Callback<&Session::OnThreadFree>;
  return Listen(own_jvmti_, callbacks());
}

absl::Status Session::StartLate(Jni jni) {
  environments_.CountCallbacks();
  sites_->GoLive(jni);
  TryWeakReferences(jni);
  if (absl::Status status = Start(); !status.ok()) return status;
  for (const auto& source : sources_) source->OnVmInit(jni);
  for (const auto& source : sources_) source->OnReady();
  return absl::OkStatus();
}

void Session::Detach(Jni jni) {
  bool detached = false;
  std::call_once(ended_, [&] {
    for (const auto& source : sources_) source->OnDetach(jni);
    recorder_->Finish();
    detached = true;
  });
  // The callback for the JVM's death may have been waiting above.
  if (detached) environments_.Dispose();
}

void Session::VmStart(Jni jni) {
  threads_->Current();  // the main thread is thread 1
  TryWeakReferences(jni);
  for (const auto& source : sources_) source->OnVmStart(jni);
}

void Session::VmInit(Jni jni, jthread /*thread*/) {
  sites_->GoLive(jni);
  live_ = true;
  if (NeedsEngine(spec())) TellOfStackWalks();
  for (const auto& source : sources_) source->OnVmInit(jni);
  threads_->Current().log->Emit(RecordId::kJvmInitDone, {recorder_->Now()});
  for (const auto& source : sources_) source->OnReady();
}

void Session::TryWeakReferences(Jni jni) {
  if (spec().Wants(RecordId::kObjectFree) && !watched_objects_->TryReferences(jni)) {
    Lacks("plain weak references", "a free is recorded at the next allocation, not in its pause");
  }
}

void Session::TellOfStackWalks() {
  if (!sites_->can_walk()) {
    const char* const effect =
        "an event inside the JVM may lack its place, or come before the instructions that led to "
        "it";
    Lacks("a safe stack walk", effect);
    Untraced("stack-walk", effect);
  } else if (java_version_ > kNewestTestedRelease) {
    Lacks("frames of a known layout",
          absl::StrCat("it is newer than JDK ", kNewestTestedRelease,
                       ". The trace is as exact, but takes more time and memory"));
  }
}

void Session::End(Jni jni) {
  std::call_once(ended_, [&] {
    for (const auto& source : sources_) Contained([&] { source->OnVmDeath(jni); });
    if (!jni) return FinishTrace();
    recorder_->CollectLogs();
    threads_->Current().log->Emit(RecordId::kJvmShutDown, {recorder_->Now()});
    recorder_->Finish();
  });
}

void Session::FinishTrace() {
  recorder_->CollectLogs();
  recorder_->Emit(RecordId::kJvmShutDown, {recorder_->Now()});
  recorder_->Finish();
}

void Session::EmitPartialPath(ThreadState& thread, Token token) const {
  if (token == 0 || !thread.in_flow()) return;
  const uint32_t word = MakeWord(WordKind::kReached, token);
  if (on_partial_path) on_partial_path(thread, word);
  thread.log->Inject(word);
}

void Session::Record(const Site& site, RecordId id, std::initializer_list<Value> values) {
  ThreadState& thread = threads_->Current();
  const MountedScope mounted(*threads_, thread);
  if (!thread.recording()) return;
  EmitPartialPath(thread, site.position.token);
  thread.log->Emit(id, values);
}

void Session::Untraced(ClassId class_id, MethodId method, std::string_view reason,
                       std::string_view detail) {
  recorder_->Emit(RecordId::kUntraced, {class_id, method, reason, detail});
}

void Session::Lacks(const std::string& what, const std::string& effect) {
  PrintMessage("this JVM does not give the agent " + what + ": " + effect);
  recorder_->Emit(RecordId::kFlagChanged, {"without " + what, effect});
}

void Session::SetFlag(std::string_view name, bool value) {
  if (!VmFlags(structs_).GetBool(name)) {
    const char* const effect = "what the JIT does may change the counts or the speed";
    Lacks("the flag " + std::string(name), effect);
    Untraced("flags", effect);
  } else if (VmFlags(structs_).SetBool(name, value)) {
    recorder_->Emit(RecordId::kFlagChanged, {name, value ? "true" : "false"});
  }
}

bool Session::QuietExhaustionLog(Jni jni) {
  if (!exhaustion_log_quiet_) {
    const MutedScope own_work(*threads_, jni);
    const JvmtiLog log = KeepJvmtiLogOffStdout(structs(), jni);
    if (log == JvmtiLog::kTurnedOff) {
      recorder_->Emit(RecordId::kFlagChanged, {"-Xlog", "jvmti=off:stdout"});
    }
    exhaustion_log_quiet_ = log != JvmtiLog::kOn;
  }
  return *exhaustion_log_quiet_;
}

}  // namespace startrail
