#include "agent/instrument/class_rewriter.h"

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "absl/strings/str_cat.h"
#include "agent/instrument/lock_balance.h"
#include "agent/instrument/probe_calls.h"
#include "agent/instrument/special_methods.h"
#include "agent/instrument/task_probes.h"
#include "classfile/bytes.h"

namespace startrail {
namespace {

constexpr std::string_view kMalformed = "malformed";
// A shorter method has room for the probes of its entry and its exits.
constexpr size_t kLongCodeBytes = 4096;

// When its probes do not fit, a method gives these up, in this order.
struct Retreat {
  std::string_view gives_up;
  void (*apply)(ProbeSelection&);
};
constexpr std::array<Retreat, 5> kRetreats = {{
    {"field and array accesses, branch outcomes and switch keys",
     [](ProbeSelection& s) {
       s.fields = s.arrays = s.graph_uses = s.branch_outcomes = s.switch_keys = false;
     }},
    {"receivers and exceptions",
     [](ProbeSelection& s) { s.call_receivers = s.exceptions = false; }},
    {"instructions", [](ProbeSelection& s) { s.instructions = false; }},
    {"allocations and locks",
     [](ProbeSelection& s) {
       s.allocations = s.graph = s.monitors = s.contended_exits = s.notifies = s.parks = false;
     }},
    {"entries and exits", [](ProbeSelection& s) { s = {}; }},
}};

bool MakesCalls(const MethodBody& body) {
  return std::ranges::any_of(body.code.instructions, [](const Instruction& instruction) {
    return instruction.kind() == OpcodeKind::kInvoke;
  });
}

class ClassRewriter {
 public:
  ClassRewriter(ClassFile& file, const RewriteContext& context)
      : file_(file), context_(context), class_name_(JavaName(file.name())) {
    if (context.selection.implies_paths) FindOwnCallees();
  }

  RewrittenClass Run() {
    for (const MemberRef& field : context_.added_fields) {
      if (field.owner == file_.name()) AddField(field);
    }
    for (size_t i = 0; i < file_.methods.size(); ++i) {
      if (file_.Find(file_.methods[i].attributes, "Code") != nullptr) {
        Rewrite(i);
      } else if (context_.selection.calls && context_.can_forget_intrinsics &&
                 TreatmentOf(file_, file_.methods[i], context_.privileged) ==
                     Treatment::kIntrinsic) {
        result_.methods.push_back({.index = i, .forget_intrinsic = true});
      }
    }
    if (!context_.privileged) LeaveMalformedClassAlone();
    return std::move(result_);
  }

 private:
  // Lists those methods for which the rule of other classes does not hold.
  void FindOwnCallees() {
    for (const Member& method : file_.methods) {
      const Attribute* const code = file_.Find(method.attributes, "Code");
      const bool has_room = code == nullptr || code->bytes.size() < kLongCodeBytes;
      const bool listed = context_.traces_all_methods
                              ? !has_room
                              : code != nullptr && has_room && IsBoundAndTraced(method);
      if (listed) own_callees_.emplace(file_.NameOf(method), file_.DescriptorOf(method));
    }
  }

  bool IsBoundAndTraced(const Member& method) const {
    const std::string_view name = file_.NameOf(method);
    const bool is_bound = (method.access_flags & (kAccStatic | kAccPrivate | kAccFinal)) != 0 ||
                          (file_.access_flags & kAccFinal) != 0 || name == "<init>";
    return is_bound && context_.spec.scope.CoversMethod(class_name_, ToUtf8(name)) &&
           TreatmentOf(file_, method, context_.privileged) == Treatment::kOrdinary;
  }

  bool ReachesTraced(const MemberRef& callee) const {
    const bool listed =
        !own_callees_.empty() && callee.owner == file_.name() &&
        own_callees_.contains({std::string(callee.name), std::string(callee.descriptor)});
    return listed != context_.traces_all_methods;
  }

  void AddField(const MemberRef& field) {
    Member& added = file_.fields.emplace_back(Member{kAccTransient | kAccSynthetic,
                                                     file_.pool.AddUtf8(field.name),
                                                     file_.pool.AddUtf8(field.descriptor),
                                                     {}});
    result_.changed = true;
    if (field.owner == "java/lang/Thread") return;
    // These are set once. The JIT then folds those of a constant class or method handle.
    std::string annotations;
    for (const uint16_t number :
         {uint16_t{1}, file_.pool.AddUtf8("Ljdk/internal/vm/annotation/Stable;"), uint16_t{0}})
      PutU2(annotations, number);
    added.attributes.push_back({file_.pool.AddUtf8("RuntimeVisibleAnnotations"),
                                file_.kept.emplace_back(std::move(annotations))});
  }

  // The JVM will most likely refuse it, and constants added for its other methods could change
  // that.
  void LeaveMalformedClassAlone() {
    if (std::ranges::count(result_.methods, kMalformed, &MethodOutcome::reason) == 0) return;
    result_.changed = false;
    for (MethodOutcome& outcome : result_.methods) {
      outcome.rewritten = {};
      if (outcome.reason != kMalformed)
        Note(outcome, kMalformed, "its class has a malformed method");
    }
  }

  void Rewrite(size_t index) {
    const Member& method = file_.methods[index];
    const std::string name = ToUtf8(file_.NameOf(method));
    ProbeSelection selection;
    if (context_.spec.scope.CoversMethod(class_name_, name)) selection = context_.selection;
    ProbeDuties duties = DutiesOf(file_, method, context_.selection);
    if (context_.selection.tasks) duties.task = TaskDutyOf(file_, method);
    if (context_.selection.repeatable && !context_.privileged)
      duties.hash_seed = HashSeedOf(file_, method);
    duties.dumps_heap = context_.spec.heap_dump_methods.Matches(class_name_, name);
    duties.records_values = selection.calls && context_.spec.values.Matches(class_name_, name);
    duties.watched = context_.spec.WindowWatches(class_name_, name);
    selection.calls |= duties.watched != 0;
    duties.shows_transitions &= !context_.has_debugger;
    if (selection == ProbeSelection() && duties == ProbeDuties()) return;
    duties.version = context_.version;
    duties.can_be_popped = context_.has_debugger;

    MethodOutcome& outcome = result_.methods.emplace_back();
    outcome.index = index;
    const Treatment treatment = TreatmentOf(file_, method, context_.privileged);
    if (treatment == Treatment::kEmptyFinalizer) {
      return Note(outcome, "empty-finalizer", "probes would make its instances finalizable");
    }
    absl::StatusOr<MethodBody> body = AnalyzeMethod(file_, method);
    if (!body.ok()) return Fail(outcome, body.status(), "all events");
    // Nothing could unmute a thread whose opaque constructor failed in super().
    const bool opaque = treatment == Treatment::kOpaque ||
                        (treatment == Treatment::kIntrinsic && !context_.can_forget_intrinsics &&
                         !body->is_constructor());
    if (opaque) {
      Note(outcome, "opaque", "the JVM may run code of its own instead");
      selection = {};
      duties.mutes = MakesCalls(*body);
    }
    if (selection.graph) {
      duties.first_site = context_.reserve_sites(IdOf(outcome), *body);
      if (duties.first_site == 0) Note(outcome, "too-large", "the object graph has no sites left");
    }
    duties.counts_locks = selection.calls && MayReturnWithLocks(*body);
    Fit(*body, selection, duties, outcome);
    outcome.forget_intrinsic =
        treatment == Treatment::kIntrinsic && !opaque && Needs(*body, selection, outcome);
  }

  MethodId IdOf(const MethodOutcome& outcome) const {
    return static_cast<MethodId>(static_cast<uint64_t>(context_.first_method) + outcome.index);
  }

  // An intrinsic that has no probes and calls nothing loses no events, so it may stay.
  static bool Needs(const MethodBody& body, const ProbeSelection& selection,
                    const MethodOutcome& outcome) {
    return selection != ProbeSelection() &&
           (outcome.rewritten.code.loaded_length != body.code.bytecode.size() || MakesCalls(body));
  }

  void Fit(const MethodBody& body, ProbeSelection selection, const ProbeDuties& duties,
           MethodOutcome& outcome) {
    const MethodId id = IdOf(outcome);
    const size_t pool_size = file_.pool.size();
    std::string given_up;
    absl::Status first_failure;
    for (const auto* retreat = kRetreats.begin();;) {
      absl::StatusOr<RewrittenMethod> rewritten = RewriteMethod(
          body, file_.pool, id, selection, duties, context_.reserve, context_.find_callee,
          [&](const MemberRef& callee) { return ReachesTraced(callee); });
      if (rewritten.ok()) {
        outcome.rewritten = *std::move(rewritten);
        break;
      }
      file_.pool.ShrinkTo(pool_size);
      first_failure.Update(rewritten.status());
      const ProbeSelection before = selection;
      for (; retreat != kRetreats.end() && selection == before; ++retreat)
        retreat->apply(selection);
      if (selection == before) break;
      absl::StrAppend(&given_up, given_up.empty() ? "" : "; ", std::string(retreat[-1].gives_up));
    }
    if (!first_failure.ok()) {
      Fail(outcome, first_failure, given_up.empty() ? "all events" : given_up);
      if (context_.selection.implies_paths && outcome.rewritten.nodes.empty())
        outcome.untraced = DescribeUntraced(body);
    }
    if (std::string& code = outcome.rewritten.code_attribute; !code.empty()) {
      file_.Replace(file_.methods[outcome.index], "Code", std::exchange(code, {}));
      result_.changed = true;
    }
  }

  static void Note(MethodOutcome& outcome, std::string_view reason, std::string_view detail) {
    outcome.reason = reason;
    outcome.detail = detail;
  }

  static void Fail(MethodOutcome& outcome, const absl::Status& cause, const std::string& missing) {
    Note(outcome, absl::IsResourceExhausted(cause) ? "too-large" : kMalformed,
         absl::StrCat(cause.message(), "; missing: ", missing));
  }

  ClassFile& file_;
  const RewriteContext& context_;
  std::string class_name_;
  std::set<std::pair<std::string, std::string>> own_callees_;
  RewrittenClass result_;
};

}  // namespace

RewrittenClass RewriteClass(ClassFile& file, const RewriteContext& context) {
  return ClassRewriter(file, context).Run();
}

}  // namespace startrail
