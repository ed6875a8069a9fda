#include "agent/runtime/probe_engine.h"

#include "agent/core/added_fields.h"
#include "agent/core/session.h"
#include "agent/instrument/class_rewriter.h"
#include "agent/instrument/special_methods.h"
#include "agent/jvm/jvmti.h"

namespace startrail {

ProbeEngine::ProbeEngine(Session& session)
    : EventSource(session),
      selection_(ProbeSelection::Of(session.spec())),
      debugger_flag_(session.structs().StaticField("JvmtiExport", "_can_access_local_variables")),
      jit_advice_(session),
      foreign_frames_(session),
      opaque_callees_(session, foreign_frames_),
      field_tables_(selection_.graph ? std::make_unique<FieldTables>(session) : nullptr) {}

absl::Status ProbeEngine::Start() {
  AdjustFlags();
  added_fields_ = PlanAddedFields(session().structs());
  if (selection_.instructions && !session().sees_early_classes() &&
      session().spec().scope.MayCoverClass("java.lang.Object")) {
    session().Untraced(session().classes().DeclareName(Jni(), nullptr, "java/lang/Object"),
                       MethodId::kNone, "start-up",
                       "until the module system is up, a class initialiser may come before the "
                       "instructions that set it off; no count is affected");
  }
  callbacks().ClassPrepare = Callback<&ProbeEngine::OnPrepare>;
  return Listen();
}

void ProbeEngine::AdjustFlags() {
  // Probes push methods past the 8,000 bytes above which the JIT would leave them interpreted.
  session().SetFlag("DontCompileHugeMethods", false);
  // Else hot code throws one shared exception, and skips the constructor that the interpreter runs.
  if (session().spec().scope.MayCoverClass("java.lang.Throwable")) {
    session().SetFlag("OmitStackTraceInFastThrow", false);
  }
  // Else the JIT removes whole chains of StringBuilder calls.
  if (!jit_advice_.can_forget_intrinsics()) session().SetFlag("OptimizeStringConcat", false);
}

bool ProbeEngine::Handle(ClassFile& file, const IncomingClass& incoming) {
  Classes& classes = session().classes();
  const Classes::Declaration& declaration = incoming.declaration;
  const auto reserve = [&](MethodId id, uint32_t count) {
    return classes.ReserveTokens(id, count);
  };
  const auto find_callee = [&](const ClassFile& caller, Opcode opcode, const MemberRef& callee) {
    return opaque_callees_.Find(caller, opcode, callee);
  };
  const auto reserve_sites = [&](MethodId id, const MethodBody& body) {
    return field_tables_->ReserveSites(id, body);
  };
  const bool has_debugger = debugger_flag_ != nullptr && ReadAt<bool>(debugger_flag_);
  const bool traces_all_methods = session().spec().scope.CoversAllCode() &&
                                  jit_advice_.can_forget_intrinsics() &&
                                  opaque_callees_.are_known();
  RewrittenClass result = RewriteClass(
      file, {session().spec(), selection_, declaration.first_method, incoming.privileged,
             jit_advice_.can_forget_intrinsics(), reserve, find_callee, added_fields_,
             declaration.version, has_debugger, traces_all_methods, reserve_sites});
  JitAdvice::ForClass advised;
  for (MethodOutcome& outcome : result.methods) {
    const MethodId id = declaration.Method(outcome.index);
    RewrittenMethod& rewritten = outcome.rewritten;
    if (!rewritten.nodes.empty()) {
      session().recorder().Emit(RecordId::kFlowTable,
                                {id, rewritten.first_token, EncodeFlowNodes(rewritten.nodes)});
    }
    const bool has_probes = rewritten.code.loaded_length != 0;
    if (has_probes) untraced_callers_.AddTraced(*classes.SetCode(id, std::move(rewritten.code)));
    if (outcome.untraced)
      untraced_callers_.AddUntraced(CurrentJni(session().vm()), id, *outcome.untraced);
    if (!outcome.reason.empty()) {
      session().Untraced(declaration.id, id, outcome.reason, outcome.detail);
    }
    const Member& method = file.methods[outcome.index];
    const JitAdvice::ForMethod advice{
        outcome.forget_intrinsic,
        has_probes && incoming.privileged && WaitsWithVirtualThread(file, method)};
    if (advice.forget_intrinsic || advice.keep_from_c1) {
      advised.emplace(std::pair(file.NameOf(method), file.DescriptorOf(method)), advice);
    }
  }
  jit_advice_.Add(declaration.id, file.name(), std::move(advised));
  return result.changed;
}

// The first classes are prepared before there can be events.
void ProbeEngine::OnVmInit(Jni jni) {
  const LocalFrame frame(jni, 1 << 15);
  for (jclass type : OrEmpty(jvmti().LoadedClasses())) jit_advice_.Apply(jni, type);
}

void ProbeEngine::OnPrepare(Jni jni, jthread /*thread*/, jclass type) {
  jit_advice_.Apply(jni, type);
}

}  // namespace startrail
