#include "tools/each/call_counter.h"

#include <algorithm>
#include <array>
#include <utility>

#include "classfile/names.h"
#include "tools/analyzer/model/values.h"
#include "tools/each/call_shard.h"

namespace startrail {
namespace {

// Beyond that, a deeper frame's cost goes to its caller.
constexpr size_t kMostContexts = 500'000;

// Nobody looks for the cause of a change in these.
constexpr std::array kTestLibraries = {
    "org.junit.",   "junit.",           "org.opentest4j.", "org.testng.", "org.hamcrest.",
    "org.assertj.", "org.openjdk.jmh.", "kotlin.",         "scala.",      "groovy."};

bool HasTasks(const Schema& schema) {
  constexpr std::array<Need, 5> kTaskNeeds = {{{"TaskHandOff", "task"},
                                               {"TaskStart", "task"},
                                               {"TaskStart", "again"},
                                               {"TaskEnd"},
                                               {"TaskDrop", "task"}}};
  return UnmetNeeds(schema, kTaskNeeds).empty();
}

}  // namespace

CallCounter::CallCounter(Options options) : options_(std::move(options)) {}

CallCounter::~CallCounter() = default;

Needs CallCounter::needs() const {
  Needs needs{.events = {kNeedEntries},
              .flow = true,
              .flow_calls = kEveryFlowCall | kFlowStretch,
              .records = std::vector<std::string_view>{"ObjectAlloc", "Lost", "TaskHandOff",
                                                       "TaskStart", "TaskEnd", "TaskDrop"},
              .observed = {"Class", "Window", "FlagChanged"}};
  if (options_.choice.by_argument != 0) needs.records->push_back(kArgumentsRecord);
  // An argument is read once its call is complete, which may be after its class has gone.
  needs.recall = options_.choice.by_argument != 0;
  return needs;
}

void CallCounter::Start(const TraceView& trace) {
  trace_ = &trace;
  chooser_.emplace(trace.program, options_.choice);
  allocations_.emplace(trace);
  LabelRule rule;
  if (!options_.one_call) {
    rule = {LabelKind::kOverloads, Space::kApp, options_.spaces};
    std::vector<std::string>& library = rule.spaces.library_prefixes;
    if (rule.spaces.app_prefixes.empty())
      library.insert(library.end(), kTestLibraries.begin(), kTestLibraries.end());
  }
  labels_.emplace(trace.program, std::move(rule));
  const Schema& schema = trace.header.schema;
  table_.has_bytecodes = IsRecorded(schema, "InstructionStart");
  table_.has_objects =
      IsRecorded(schema, "ObjectAlloc") && CheckMeasure(schema, kByAllocation).ok();
  table_.lacks_tasks = !options_.choice.own_thread && !HasTasks(schema);
  table_.repeatable = false;
}

std::unique_ptr<Shard> CallCounter::OpenShard(ThreadId thread, const FlowDecoder& /*decoder*/) {
  return std::make_unique<CallShard>(*this, thread);
}

void CallCounter::Observe(ThreadId /*thread*/, const Record& record) {
  if (record.type->name == "Class") {
    chooser_->Learn(ClassId{record.Get("id").number});
  } else if (record.type->name == "FlagChanged") {
    table_.repeatable |= record.Get("name").bytes == "repeatable";
  } else if (record.Get("state").bytes == "closed") {
    for (CallShard* shard : shards_) shard->Cut();
    CutWaitingTasks();
  }
}

void CallCounter::OnRetire(const TraceView& /*trace*/, const RetiredCode& code) {
  chooser_->Retire(code);
  for (const MethodId id : code.methods) methods_.erase(id);
  labels_->ForgetIds();
  allocations_->ForgetIds();
}

void CallCounter::CutWaitingTasks() {
  for (const auto& [task, account] : waiting_.TakeAll()) {
    if (MayCallBack(account.booking)) account.call->Cut();
  }
}

MeasuredMethod CallCounter::Describe(MethodId id) {
  const auto [known, added] = methods_.try_emplace(id);
  if (!added) return known->second;
  const ClassInfo& owner = trace_->program.ClassOf(id);
  MeasuredMethod& method = known->second;
  method.warm_bytecodes = table_.repeatable ? WarmBytecodesOf(trace_->program, id) : 0;
  method.role = method.warm_bytecodes != 0 ? MethodRole::kLoads : RoleOf(trace_->program, id);
  // A generated class's name would change the baseline at each run.
  if (options_.one_call ||
      (options_.with_shares && StartOfGeneratedName(owner.name) == std::string::npos)) {
    method.label = labels_->Of(id);
  }
  std::optional<Label> label = chooser_->RowOf(id);
  if (!label || (options_.one_call && KeyOf(*label) != options_.one_call->row)) return method;
  const auto [row, is_new] = row_numbers_.try_emplace(KeyOf(*label), rows_.size());
  if (is_new) rows_.push_back({{*std::move(label)}});
  method.row = row->second;
  return method;
}

uint32_t CallCounter::ShareOf(uint32_t caller, Labels::Id callee) {
  if (!options_.one_call) return callee == Labels::kNone ? caller : callee;
  if (tree_.size() < kMostContexts) return tree_.Child(caller, callee);
  const uint32_t known = tree_.Find(caller, callee);
  return known != 0 ? known : caller;
}

void CallCounter::Complete(const Call& call) {
  if (Call* const outer = call.outer.call.get()) {
    // A chosen method is the outer call's work even if a scheduler calls it.
    const Booking booking = MayCallBack(call.outer.booking) ? Booking::kWork : call.outer.booking;
    outer->Charge(call.work, booking);
    if (!IsWaiting(booking)) outer->loading_bytecodes += call.loading_bytecodes;
    if (call.state != Call::State::kWhole) outer->Cut();
    for (const auto& [label, share] : call.shares) {
      if (booking == Booking::kWork) outer->shares[label != 0 ? label : call.outer.share] += share;
    }
  }
  if (call.state != Call::State::kWhole) {
    ++(call.state == Call::State::kUnfinished ? table_.unfinished : table_.begun_earlier);
    return;
  }
  if (options_.one_call) {
    const auto [low, high] = std::minmax(call.work.bytecodes, options_.one_call->bytecodes);
    if (high - low < distance_) contexts_ = call.shares;
    distance_ = std::min(distance_, high - low);
    return;
  }
  Row& row = RowOf(call);
  row.figures.Add(call.work, 1);
  row.figures.thrown += call.thrown ? 1 : 0;
  row.figures.loading_bytecodes += call.loading_bytecodes;
  for (const auto& [label, share] : call.shares) row.shares[label] += share;
}

CallCounter::Row& CallCounter::RowOf(const Call& call) {
  const uint64_t number = options_.choice.by_argument;
  const std::vector<JavaValue> values =
      number == 0 ? std::vector<JavaValue>() : ReadJavaValues(call.arguments);
  if (number == 0 || number > values.size()) return rows_[call.row];
  std::string argument = ValueAsKey(trace_->program, values[number - 1]);
  const Label& label = rows_[call.row].figures.label;
  const auto [row, is_new] = row_numbers_.try_emplace(KeyOf(label) + "=" + argument, rows_.size());
  if (is_new) rows_.push_back({{.label = label, .argument = std::move(argument)}});
  return rows_[row->second];
}

void CallCounter::Finish(const TraceView& trace, const Profile& /*profile*/,
                         const Coverage& /*coverage*/) {
  if (!trace.summary.footer) CutWaitingTasks();
  waiting_ = {};
  plans_ = {};
  if (options_.one_call) return;
  for (auto& [figures, shares] : rows_) {
    for (const auto& [id, share] : shares) {
      if (id == Labels::kNone) continue;
      // A lambda's number changes with the code before it.
      const Label& label = (*labels_)[id];
      figures.shares[label.class_name + "." + std::string(EnclosingMethodOf(label.method))] +=
          share;
    }
    const std::string key =
        KeyOf(figures.label) + (figures.argument ? "=" + *figures.argument : "");
    if (figures.runs != 0) table_.rows.emplace(key, std::move(figures));
  }
  table_.has_chosen_method = !rows_.empty() || chooser_->HasAnyMethod();
  table_.unmatched = chooser_->Unmatched();
}

}  // namespace startrail
