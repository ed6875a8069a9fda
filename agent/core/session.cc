#include "agent/core/session.h"

#include <fstream>
#include <string>

#include "absl/strings/str_cat.h"
#include "agent/core/jvm_handles.h"
#include "agent/hotspot/vm_flags.h"

namespace startrail {
namespace {

std::vector<std::string> CommandLine() {
  std::vector<std::string> words;
  std::ifstream in("/proc/self/cmdline");
  for (std::string word; std::getline(in, word, '\0');) words.push_back(word);
  return words;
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

absl::Status Session::Connect() {
  jvmtiCapabilities tags{};
  tags.can_tag_objects = 1;
  tags.can_generate_object_free_events = 1;
  const absl::StatusOr<jvmtiEnv*> own = environments_.Create({}, !late_, /*open=*/false);
  const absl::StatusOr<jvmtiEnv*> class_tags = environments_.Create(tags, !late_, /*open=*/true);
  const absl::StatusOr<jvmtiEnv*> object_tags = environments_.Create(tags, !late_, /*open=*/true);
  for (const auto* environment : {&own, &class_tags, &object_tags}) {
    if (!environment->ok()) return environment->status();
  }
  own_jvmti_ = *own;
  jint version = 0;
  own_jvmti_->GetVersionNumber(&version);
  java_version_ = (version & JVMTI_VERSION_MASK_MAJOR) >> JVMTI_VERSION_SHIFT_MAJOR;

  const RunDescription run{absl::StrCat(SystemProperty(own_jvmti_, "java.vm.name"), " ",
                                        SystemProperty(own_jvmti_, "java.vm.version")),
                           CommandLine(), options_.engine == Engine::kStep ? "step" : "probe",
                           spec().Expand()};
  if (structs_.Symbol("gHotSpotVMStructs") == nullptr) {
    return absl::FailedPreconditionError(absl::StrCat("Startrail needs HotSpot, not ", run.jvm));
  }
  absl::StatusOr<std::unique_ptr<Recorder>> recorder =
      Recorder::Open(options_.output, spec().schema, run, spec().window);
  if (!recorder.ok()) return recorder.status();
  recorder_ = *std::move(recorder);
  classes_.emplace(*class_tags, *recorder_);
  threads_.emplace(own_jvmti_, *recorder_, spec().scope);
  sites_.emplace(own_jvmti_, structs_, *classes_, *threads_);
  object_ids_.emplace(*object_tags);
  return absl::OkStatus();
}

absl::Status Session::Start() {
  for (const auto& source : sources_) {
    if (absl::Status status = source->Start(); !status.ok()) return status;
  }
  jvmtiEventCallbacks callbacks{};
  callbacks.VMStart = Callback<&Session::VmStart>;
  callbacks.VMInit = Callback<&Session::VmInit>;
  callbacks.VMDeath = Callback<&Session::VmDeath>;
  return Listen(own_jvmti_, callbacks);
}

absl::Status Session::StartLate(JNIEnv* jni) {
  sites_->GoLive(jni, java_version_);
  if (absl::Status status = Start(); !status.ok()) return status;
  for (const auto& source : sources_) source->OnVmInit(jni);
  for (const auto& source : sources_) source->OnReady();
  return absl::OkStatus();
}

void Session::Detach(JNIEnv* jni) {
  std::call_once(ended_, [&] {
    for (const auto& source : sources_) source->OnDetach(jni);
    recorder_->Finish();
    // A callback that is under way finds its environment invalid, but not yet freed.
    environments_.Dispose();
  });
}

void Session::VmStart(JNIEnv* jni) {
  threads_->Current();  // the main thread is thread 1
  for (const auto& source : sources_) source->OnVmStart(jni);
}

void Session::VmInit(JNIEnv* jni, jthread /*thread*/) {
  sites_->GoLive(jni, java_version_);
  live_ = true;
  for (const auto& source : sources_) source->OnVmInit(jni);
  threads_->Current().log->Emit(RecordId::kJvmInitDone, {recorder_->Now()});
  for (const auto& source : sources_) source->OnReady();
}

void Session::VmDeath(JNIEnv* jni) {
  std::call_once(ended_, [&] {
    for (const auto& source : sources_) source->OnVmDeath(jni);
    recorder_->CollectLogs();
    threads_->Current().log->Emit(RecordId::kJvmShutDown, {recorder_->Now()});
    recorder_->Finish();
  });
}

void Session::CatchUp(ThreadState& thread, Token token) {
  if (token != 0) thread.log->Inject(MakeWord(WordKind::kReached, token));
}

void Session::Record(const Site& site, RecordId id, std::initializer_list<Value> values) {
  ThreadState& thread = threads_->Current();
  if (!thread.recording()) return;
  CatchUp(thread, site.position.token);
  thread.log->Emit(id, values);
}

void Session::Untraced(ClassId class_id, MethodId method, std::string_view reason,
                       std::string_view detail) {
  recorder_->Emit(RecordId::kUntraced, {class_id, method, reason, detail});
}

void Session::SetFlag(std::string_view name, bool value) {
  if (VmFlags(structs_).SetBool(name, value)) {
    recorder_->Emit(RecordId::kFlagChanged, {name, value ? "true" : "false"});
  }
}

void Session::SetFlag(std::string_view name, int32_t value) {
  if (VmFlags(structs_).SetNumber(name, value)) {
    recorder_->Emit(RecordId::kFlagChanged, {name, std::to_string(value)});
  }
}

}  // namespace startrail
