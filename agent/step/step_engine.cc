#include "agent/step/step_engine.h"

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <vector>

#include "absl/strings/str_join.h"
#include "agent/jvm/jvmti.h"
#include "agent/sinks/message.h"
#include "agent/step/step_tables.h"
#include "proto/flow/words.h"

namespace startrail {

namespace {

struct Activation {
  jmethodID jni_method = nullptr;
  MethodId method = MethodId::kNone;
  std::shared_ptr<const StepTable> table;
  // JVMTI cannot see the operand stack, so a call's receiver is learnt when the callee is entered.
  Token awaiting_receiver = 0;
  size_t callee = 0;

  Token last_step = 0;
  // The last step of a recursive callee, while this frame has had no step since.
  Token callee_step = 0;
};

thread_local std::vector<Activation> activations;

class StepEngine : public EventSource {
 public:
  explicit StepEngine(Session& session) : EventSource(session), tables_(session) {}

  ClassHandler& tables() { return tables_; }

  absl::Status Start() override {
    using enum RecordId;
    const Spec& spec = session().spec();
    ReportBlindSpots();
    entry_objects_ = spec.Has(kMethodEntry2, "obj_id");
    entry_receivers_ = spec.Wants(kMethodEntry2) && !entry_objects_;
    clock_ = spec.Has(kMethodEntry, "time") || spec.Has(kMethodExit, "time");

    if (spec.Wants(kInstructionStart)) {
      capabilities().can_generate_single_step_events = 1;
      // Without it, the interpreter fuses hot pairs of instructions into one step.
      capabilities().can_generate_breakpoint_events = 1;
      live_callbacks_.SingleStep = Callback<&StepEngine::OnStep>;
    }
    const bool calls = spec.Wants(kInstructionStart) || spec.Wants(kMethodEntry) ||
                       spec.Wants(kMethodEntry2) || spec.Wants(kMethodExit) ||
                       spec.HasMethodWindow() || !spec.heap_dump_methods.empty();
    if (calls) {
      capabilities().can_generate_method_entry_events = 1;
      capabilities().can_generate_method_exit_events = 1;
      capabilities().can_access_local_variables = 1;
      live_callbacks_.MethodEntry = Callback<&StepEngine::OnEntry>;
      live_callbacks_.MethodExit = Callback<&StepEngine::OnExit>;
    }
    if (calls || spec.Wants(kExceptionThrow) || spec.Wants(kExceptionCatch)) {
      capabilities().can_generate_exception_events = 1;
      live_callbacks_.Exception = Callback<&StepEngine::OnThrow>;
      live_callbacks_.ExceptionCatch = Callback<&StepEngine::OnCatch>;
    }
    return Listen();
  }

  // HotSpot never starts stepping if that was asked for while it was starting.
  void OnVmInit(Jni /*jni*/) override {
    if (const absl::Status status = Listen(jvmti(), live_callbacks_); !status.ok()) {
      session().Untraced("step-engine", std::string(status.message()));
    }
  }

 private:
  void ReportBlindSpots() {
    using enum RecordId;
    const auto report = [&](const std::string& detail) {
      session().Untraced("step-engine", detail);
    };
    report("it starts after the JVM's own start-up, and misses the steps that the JVM hides");
    std::vector<std::string> lacking;
    for (const RecordId event :
         {kFieldAccess, kArrayAccess, kMonitorEnter, kMonitorExit, kMonitorContendedExit,
          kMonitorNotify, kThreadPark, kThreadParked}) {
      if (session().spec().Wants(event)) lacking.push_back(CatalogueEntry(event).name);
    }
    for (const std::string field : {"is_true", "key", "chosen_pair_index"}) {
      if (session().spec().Has(kInstructionStart, field)) lacking.push_back(field);
    }
    if (lacking.empty()) return;
    const std::string detail = "engine=step cannot record " + absl::StrJoin(lacking, ", ");
    report(detail);
    PrintMessage(detail);
  }

  void OnStep(Jni jni, jthread /*thread*/, jmethodID method, jlocation location) {
    Activation& top = Top(jni, method);
    if (top.table == nullptr) return;
    const size_t index =
        std::ranges::lower_bound(top.table->offsets, location) - top.table->offsets.begin();
    if (index == top.table->offsets.size()) return;
    const Token token = top.table->first_token + StepTable::kFirstInstructionNode + index;
    top.last_step = token;
    top.callee_step = 0;
    top.callee = top.table->callees[index];
    top.awaiting_receiver = top.callee == 0 ? 0 : token;
    Append({top.callee == 0 ? token : MakeWord(WordKind::kReached, token)});
  }

  void OnEntry(Jni jni, jthread /*thread*/, jmethodID method) {
    std::vector<Activation>& stack = activations;
    const bool awaited = !stack.empty() && stack.back().awaiting_receiver != 0;
    jobject receiver = nullptr;
    if (awaited || entry_receivers_ || entry_objects_) {
      const std::string name = OrEmpty(jvmti().DescribeMethod(method)).name;
      if (name != "<init>") receiver = jvmti().Receiver();
      if (awaited && receiver != nullptr && NameHash(name) == stack.back().callee) {
        Append({std::exchange(stack.back().awaiting_receiver, 0),
                OperandWord(session().classes().IdOfInstance(jni, receiver))});
      }
    }
    stack.push_back(NewActivation(jni, method));
    if (stack.back().table != nullptr) RecordEntry(jni, Activation(stack.back()), receiver);
  }

  void OnExit(Jni jni, jthread /*thread*/, jmethodID method, jboolean by_exception,
              jvalue /*result*/) {
    std::vector<Activation>& stack = activations;
    Activation left = std::move(Top(jni, method));
    stack.pop_back();
    const std::shared_ptr<const StepTable>& table = left.table;
    if (table == nullptr) return;
    // The JVM skips a step at the same place as the one before, as when a recursive call returns
    // straight to the same return instruction.
    if (by_exception == 0 && left.callee_step != 0) Append({left.last_step = left.callee_step});
    if (by_exception == 0 && !stack.empty() && stack.back().jni_method == method) {
      stack.back().callee_step = left.last_step;
    }
    if (clock_) session().Record({}, RecordId::kClock, {session().recorder().Now()});
    Append({by_exception != 0
                ? MakeWord(WordKind::kUnwound, table->first_token + StepTable::kThrowNode)
                : table->first_token + kReturnNode});
    AtEdge(*table);
  }

  void OnThrow(Jni jni, jthread /*thread*/, jmethodID method, jlocation location, jobject exception,
               jmethodID /*catch_method*/, jlocation /*catch_location*/) {
    RecordException(jni, RecordId::kExceptionThrow, method, location, exception);
  }

  void OnCatch(Jni jni, jthread /*thread*/, jmethodID method, jlocation location,
               jobject exception) {
    RecordException(jni, RecordId::kExceptionCatch, method, location, exception);
    if (activations.empty()) return;
    if (const std::shared_ptr<const StepTable> table = Top(jni, method).table) {
      Append({MakeWord(WordKind::kCaught, table->first_token + StepTable::kThrowNode)});
    }
  }

  Activation NewActivation(Jni jni, jmethodID method) {
    const MethodId id = session().classes().MethodOf(jni, method).id;
    return {method, id, tables_.Find(id)};
  }

  // A frame can be older than the events, or have been left without one.
  Activation& Top(Jni jni, jmethodID method) {
    std::vector<Activation>& stack = activations;
    const auto found = std::find_if(stack.rbegin(), stack.rend(), [&](const Activation& frame) {
      return frame.jni_method == method;
    });
    if (found == stack.rend()) return stack.emplace_back(NewActivation(jni, method));
    stack.erase(found.base(), stack.end());
    return stack.back();
  }

  void RecordEntry(Jni jni, const Activation& entered, jobject receiver) {
    const StepTable& table = *entered.table;
    if (clock_) session().Record({}, RecordId::kClock, {session().recorder().Now()});
    const ClassId receiver_class = session().classes().IdOfInstance(jni, receiver);
    if (entry_receivers_) {
      Append({table.first_token + StepTable::kEntryWithReceiverNode, OperandWord(receiver_class)});
    } else {
      Append({table.first_token + kEntryNode});
    }
    AtEdge(table);
    if (entry_objects_) {
      session().Record({}, RecordId::kMethodEntry2,
                       {entered.method, session().object_ids().Of(receiver), receiver_class});
    }
    if (table.dumps_heap && session().on_dump_method) session().on_dump_method(jni, entered.method);
  }

  void RecordException(Jni jni, RecordId event, jmethodID method, jlocation location,
                       jobject exception) {
    const Activation frame = NewActivation(jni, method);
    if (frame.table == nullptr || !session().spec().Wants(event)) return;
    const ClassId class_id = session().classes().IdOfInstance(jni, exception);
    const auto [number, is_new] =
        session().threads().Current().exceptions.Note(jni, exception, class_id);
    session().Record({}, event,
                     {session().recorder().Now(),
                      session().spec().Has(event, "obj_id") ? session().object_ids().Of(exception)
                                                            : ObjectId::kNone,
                      class_id, frame.method, location, number, !is_new});
  }

  void Append(std::initializer_list<uint32_t> words) {
    ThreadState& thread = session().threads().Current();
    if (thread.recording()) thread.log->Append(words);
  }

  void AtEdge(const StepTable& table) {
    if (table.watched)
      session().recorder().SynchronizeWatchedCall(session().threads().Current().log);
  }

  StepTables tables_;
  jvmtiEventCallbacks live_callbacks_{};
  bool entry_receivers_ = false;
  bool entry_objects_ = false;
  bool clock_ = false;
};

}  // namespace

ClassHandler& AddStepEngine(Session& session) { return session.Add<StepEngine>().tables(); }

}  // namespace startrail
