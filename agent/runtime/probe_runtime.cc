// Defines StartrailProbes in the JVM, and implements its native methods.
#include <array>
#include <atomic>
#include <cstdlib>
#include <memory>
#include <tuple>

#include "agent/hotspot/vm/vm_flags.h"
#include "agent/instrument/probe_calls.h"
#include "agent/instrument/selection.h"
#include "agent/loading/native_wrappers.h"
#include "agent/runtime/class_facts.h"
#include "agent/runtime/contention.h"
#include "agent/runtime/forced_exits.h"
#include "agent/runtime/graph_recording.h"
#include "agent/runtime/indirect_callees.h"
#include "agent/runtime/native_methods.h"
#include "agent/runtime/probe_engine.h"
#include "agent/runtime/probe_stores.h"
#include "agent/runtime/probes_class.h"
#include "agent/runtime/slow_allocations.h"
#include "agent/runtime/slow_probes.h"
#include "agent/runtime/staged_locks.h"
#include "agent/runtime/virtual_threads.h"
#include "agent/sinks/message.h"

namespace startrail {
namespace {

class ProbeRuntime;
ProbeRuntime* runtime = nullptr;

// The JDK's first classes have their probes already, so nothing could run.
[[noreturn]] void RefuseThisJvm() {
  PrintMessage(
      "this JVM refuses the probes' class; try engine=step, or a spec without code events");
  std::_Exit(EXIT_FAILURE);
}

class ProbeRuntime : public EventSource {
 public:
  ProbeRuntime(Session& session, ProbeEngine& engine, NativeWrappers& wrappers,
               ContentionTest is_contended)
      : EventSource(session),
        engine_(engine),
        wrappers_(wrappers),
        checks_jni_(VmFlags(session.structs()).GetBool("CheckJNICalls").value_or(true)),
        selection_(ProbeSelection::Of(session.spec())),
        stores_(session),
        pause_(session, stores_, engine.foreign_frames()),
        hashes_(session),
        tasks_(session, selection_.repeatable ? &hashes_ : nullptr),
        facts_(session),
        allocations_(session, facts_, selection_.allocation_ids),
        slow_probes_(session, allocations_, std::move(is_contended), engine.foreign_frames()),
        virtual_threads_(session, allocations_),
        indirect_callees_(session, engine.opaque_callees()),
        forced_exits_(session) {}

  absl::Status Start() override {
    runtime = this;
    probe_parts = new ProbeParts{session(),
                                 engine_.foreign_frames(),
                                 engine_.opaque_callees(),
                                 engine_.untraced_callers(),
                                 indirect_callees_,
                                 facts_,
                                 slow_probes_,
                                 forced_exits_,
                                 pause_,
                                 exceptions_,
                                 tasks_,
                                 hashes_,
                                 probes_,
                                 selection_.allocations ? &allocations_ : nullptr};
    stores_.Choose(selection_);
    if (selection_.graph)
      graph_ = std::make_unique<GraphRecording>(session(), *engine_.field_tables());
    // After a word that is lost, the reader would imply paths that never ran.
    if (!stores_.passes_stack_limit()) {
      engine_.GiveEveryPathAWord();
    } else if (selection_.implies_paths) {
      WatchUntracedCallers();
      forced_exits_.ExpectImpliedPaths();
    }
    wrappers_.OnFirstLink([this](Jni jni) { RegisterNatives(jni); });
    wrappers_.OnEveryLink(LinkNativeCall);
    HideAddedFields(wrappers_);
    HideProbeFrames(wrappers_);
    WatchThreadStop(wrappers_);
    // The last thread may find the JVM unable to answer.
    session().on_thread_end = [this](Jni jni) { ReportOverflow(jni); };
    if (selection_.calls || selection_.allocations) WatchReflectiveCalls(wrappers_);
    if (session().spec().Wants(RecordId::kObjectFree)) CatchUpAfterRequestedCollections(wrappers_);
    if (selection_.allocations) WatchReflectiveConstruction(wrappers_);
    if (selection_.repeatable) {
      session().recorder().Emit(RecordId::kFlagChanged, {"repeatable", "yes"});
      hashes_.Wrap(wrappers_);
    }
    return selection_.tasks ? tasks_.Start() : absl::OkStatus();
  }

  void OnVmStart(Jni jni) override {
    probes_ = static_cast<jclass>(jni.NewGlobal(
        jni.DefineBootClass(kProbesClass.data(), ProbesClassFile(session().java_version()))));
    if (probes_ == nullptr) RefuseThisJvm();
  }

  void OnVmInit(Jni jni) override {
    const LocalFrame frame(jni);
    if (selection_.repeatable) hashes_.GoLive(jni);
    facts_.MeasureArrays(jni);
    overflowed_field_ = jni.StaticFieldId(probes_, "overflowed", "Z");
    if (!ProbeWindow::Exists(jni)) RefuseThisJvm();
    pause_.GoLive(jni);
    values_.GoLive(jni, probes_);
    if (selection_.monitors) locks_.GoLive(jni, probes_);
    if (graph_ != nullptr) graph_->GoLive(jni, probes_, selection_.allocation_ids);
  }

  void OnVmDeath(Jni jni) override {
    ReportOverflow(jni);
    if (NeedsOnlyCounters(session().spec().schema, session().spec().window)) CountInterrupted(jni);
  }

 private:
  template <auto kMethod>
  struct Native;

  // A native method of the probes, which is a member of the runtime or of one of its parts.
  template <typename Part, typename Result, typename... Arguments,
            Result (Part::*kMethod)(Jni, Arguments...)>
  struct Native<kMethod> {
    static Result JNICALL Call(Jni jni, jclass /*probes*/, Arguments... arguments) {
      if (runtime->checks_jni_) jni.SatisfyJniCheck();
      try {
        if (!runtime->session().live()) runtime->engine_.jit_advice().ApplyWhileStarting();
        const std::tuple parts(runtime, &runtime->facts_, &runtime->indirect_callees_,
                               &runtime->virtual_threads_, &runtime->values_, &runtime->locks_,
                               &runtime->forced_exits_, runtime->graph_.get());
        return (std::get<Part*>(parts)->*kMethod)(jni, arguments...);
      } catch (const std::exception& error) {
        runtime->Contain(error);
        return Result();
      }
    }

    static JNINativeMethod As(const char* name, const char* descriptor) {
      return {const_cast<char*>(name), const_cast<char*>(descriptor),
              reinterpret_cast<void*>(&Call)};
    }
  };

  void WatchUntracedCallers() {
    engine_.untraced_callers().on_needed = [this](Jni jni) { stores_.ShowEntries(jni); };
    session().on_partial_path = [this](ThreadState& thread, uint32_t word) {
      if (stores_.shows_entries())
        engine_.untraced_callers().BeforeWord(CurrentJni(session().vm()), thread, word);
    };
  }

  void RegisterNatives(Jni jni) {
    using Self = ProbeRuntime;
    const std::array natives = {
        Native<&Self::Append>::As("append", "(Ljava/lang/Thread;III)V"),
        Native<&Self::Record>::As("record", "(Ljava/lang/Object;IIIII)V"),
        Native<&Self::RecordException>::As("recordException", "(Ljava/lang/Object;IIII)V"),
        Native<&Values::Record>::As(
            "recordValues", "(Ljava/lang/Object;JLjava/lang/Object;JLjava/lang/Object;JII)V"),
        Native<&StagedLocks::LacksStage>::As("lacksStage", "(Ljava/lang/Thread;)V"),
        Native<&StagedLocks::FindObjectId>::As("findObjectId", "(Ljava/lang/Object;)J"),
        Native<&Self::BeforeWord>::As("beforeWord", "(I)V"),
        Native<&Self::CatchUp>::As("catchUp", "()V"),
        Native<&ClassFacts::Identify>::As("identify", "(Ljava/lang/Class;Ljava/lang/Object;)I"),
        Native<&ClassFacts::TraitsOf>::As("findTraits", "(Ljava/lang/Class;)I"),
        Native<&ClassFacts::FindElementClass>::As("findElementClass",
                                                  "(Ljava/lang/Class;)Ljava/lang/Class;"),
        Native<&IndirectCallees::OfMemberName>::As("findCallee", "(Ljava/lang/Object;)I"),
        Native<&ForcedExits::Locate>::As("locateStop", "(Ljava/lang/Object;I)V"),
        Native<&ForcedExits::AfterStop>::As("afterStop", "(Ljava/lang/Object;I)I"),
        Native<&Self::IsOwnName>::As("isOwnName", "(Ljava/lang/String;)Z"),
        Native<&Self::Mounting>::As("mounting", "(Ljava/lang/Object;)V"),
        Native<&VirtualThreads::Entering>::As("enteringContinuation", "()V"),
        Native<&VirtualThreads::Left>::As("leftContinuation", "(Ljava/lang/Object;)V"),
        Native<&GraphRecording::OpenStage>::As("openStage", "(Ljava/lang/Thread;)J"),
        Native<&GraphRecording::EmptyStage>::As("emptyStage", "()V"),
        Native<&GraphRecording::OutOfIds>::As("outOfIds", "()V"),
        Native<&GraphRecording::ExpectedId>::As("expectedId", "(I)I"),
        Native<&GraphRecording::WriteOf>::As("nativeWriteOf", "(Ljava/lang/Object;)I"),
        Native<&GraphRecording::ClassIdOf>::As("classIdOf", "(Ljava/lang/Class;)I"),
        Native<&GraphRecording::DescribeFields>::As("describeFields", "(Ljava/lang/Class;)J"),
        Native<&GraphRecording::ResolveField>::As("resolveField",
                                                  "(Ljava/lang/Class;I)Ljava/lang/Class;"),
    };
    if (!jni.RegisterNatives(probes_, natives)) RefuseThisJvm();
  }

  void ReportOverflow(Jni jni) {
    if (checks_jni_) jni.SatisfyJniCheck();
    if (jni.StaticBooleanField(probes_, overflowed_field_) == JNI_TRUE &&
        !overflow_reported_.exchange(true)) {
      session().recorder().Emit(
          RecordId::kLost,
          {"stack-overflow", "a stack ran out, and the frames at its very end may lack events", 0});
    }
  }

  void Append(Jni jni, jobject holder, jint word, jint first, jint second) {
    ThreadState& thread = session().threads().Current();
    if (pause_.Admits(jni, thread, word)) stores_.Append(jni, thread, holder, word, first, second);
  }

  void Record(Jni jni, jobject object, jint class_id, jint value, jint token, jint method,
              jint site) {
    const Position position{0, OffsetOf(site), forced_exits_.Unrecorded(token)};
    slow_probes_.Record(jni, {ReportOf(site), object, static_cast<ClassId>(class_id), value,
                              Site{static_cast<MethodId>(method), position}});
  }

  void RecordException(Jni jni, jobject exception, jint class_id, jint token, jint offset,
                       jint handler) {
    ThreadState& thread = session().threads().Current();
    if (!thread.recording()) return;
    forced_exits_.Locate(jni, exception, token);
    exceptions_.Record(
        jni, thread,
        {exception, static_cast<ClassId>(class_id), MethodId::kNone, static_cast<Token>(token),
         forced_exits_.Unrecorded(token) == 0, static_cast<uint16_t>(offset),
         handler < 0 ? std::nullopt : std::optional<uint16_t>(handler)});
  }

  void BeforeWord(Jni jni, jint word) {
    engine_.untraced_callers().BeforeWord(jni, session().threads().Current(), word);
  }

  void CatchUp(Jni jni) {
    constexpr int kCallerOfCaller = 2;
    ThreadState& thread = session().threads().Current();
    if (thread.recording() && thread.in_flow()) {
      session().EmitPartialPath(thread, session().sites().At(jni, kCallerOfCaller).position.token);
    }
  }

  // Without order, a path is counted when it ends. Those never end that wait for a class
  // initialiser which exits.
  void CountInterrupted(Jni jni) {
    if (!jni) return;
    const LocalFrame own_references(jni);
    ThreadState& thread = session().threads().Current();
    if (!thread.recording()) return;
    for (const jvmtiFrameInfo& frame : OrEmpty(session().jvmti().Stack(nullptr))) {
      const std::shared_ptr<const LoadedCode> code =
          session().classes().MethodOf(jni, frame.method).code;
      const Position* const position = code == nullptr ? nullptr : code->Find(frame.location);
      if (position != nullptr && position->token != 0) thread.log->Inject(position->token);
    }
  }

  void Mounting(Jni jni, jobject virtual_thread) {
    stores_.StopCounting(jni);
    pause_.BeforeMount(jni);
    virtual_threads_.Mounting(jni, virtual_thread);
  }

  jboolean IsOwnName(Jni jni, jstring name) {
    return jni.Text(name) == "java.lang.StartrailProbes" ? JNI_TRUE : JNI_FALSE;
  }

  ProbeEngine& engine_;
  NativeWrappers& wrappers_;
  bool checks_jni_;
  ProbeSelection selection_;
  ProbeStores stores_;
  ProbePause pause_;
  IdentityHashes hashes_;
  Tasks tasks_;
  ClassFacts facts_;
  SlowAllocations allocations_;
  SlowProbes slow_probes_;
  VirtualThreads virtual_threads_;
  IndirectCallees indirect_callees_;
  ForcedExits forced_exits_;
  Values values_{session()};
  StagedLocks locks_{session()};
  std::unique_ptr<GraphRecording> graph_;
  Exceptions exceptions_{session(), values_};
  std::atomic<bool> overflow_reported_ = false;
  jclass probes_ = nullptr;
  std::atomic<jfieldID> overflowed_field_ = nullptr;
};

}  // namespace

void AddProbeRuntime(Session& session, ProbeEngine& engine, NativeWrappers& wrappers) {
  session.Add<ProbeRuntime>(engine, wrappers, AddContention(session));
}

}  // namespace startrail
