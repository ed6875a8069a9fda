#include "tools/exports/record_exporter.h"

#include <algorithm>
#include <array>
#include <optional>
#include <set>
#include <unordered_map>

#include "absl/algorithm/container.h"
#include "absl/strings/str_join.h"
#include "spec/glob.h"
#include "tools/analyses/timeline.h"
#include "tools/analyzer/model/values.h"
#include "tools/analyzer/replay/event_operation.h"

namespace startrail {
namespace {

constexpr std::array<std::string_view, 7> kFrequent = {
    "VMObjectAlloc", "ObjectFree",  "FieldAccess", "ArrayAccess",
    "MonitorEnter",  "MonitorExit", "ObjectDump"};
// These only serve to decode the rest.
constexpr std::array<std::string_view, 4> kPlumbing = {"ClassFile", "ClassLayout", "FlowTable",
                                                       "Clock"};

class ChosenRecords : public EventOperation {
 public:
  struct Choice {
    PrintFilter filter;
    TimeWindow window;
    std::set<uint32_t> types;
    bool entities = false;
    bool flow = false;
    bool values = false;
  };

  ChosenRecords(Choice choice, ExportOutput& out, RecordExporter::Take take)
      : choice_(std::move(choice)), out_(out), take_(std::move(take)) {}

  Needs needs() const override { return {.flow = choice_.flow}; }

  void Start(const TraceView& trace) override {
    EventOperation::Start(trace);
    selector_.emplace(choice_.filter, trace);
    const RecordType* instruction = trace.header.schema.Find("InstructionStart");
    instructions_ = instruction != nullptr && choice_.types.contains(instruction->id);
  }

  bool TakesRetired() const override { return true; }
  void OnRetire(const TraceView& /*trace*/, const RetiredCode& /*code*/) override {
    selector_->ForgetAnswers();
  }

  bool AfterChunk(const Chunk& chunk) override {
    times_[chunk.thread] = chunk.time;
    end_ = std::max(end_, chunk.time);
    return out_.ok();
  }

  void Finish(const TraceView& /*trace*/, const Profile& /*profile*/,
              const Coverage& /*coverage*/) override {
    if (took_event_ || !out_.ok()) return;
    choice_.window.given() ? out_.Refuse(choice_.window.MatchedNothing(end_))
                           : out_.Note("no event of the trace is among the chosen records");
  }

 private:
  ValueForm value_form() const override {
    return choice_.values ? ValueForm::kOwnRecords : ValueForm::kNone;
  }

  bool WantsInstructions(MethodId method) override {
    return instructions_ && out_.ok() && selector_->PassesInstructions(method);
  }

  // An event without a time counts as at its thread's last clock reading.
  void OnEvent(ThreadId thread, MethodId method, const Record& record) override {
    const RecordKind kind = record.type->kind;
    if (kind == RecordKind::kEntity && choice_.entities) return take_(program(), thread, record);
    uint64_t& time = times_[thread];
    time = TimeOf(record).value_or(time);
    if (!choice_.types.contains(record.type->id) || !out_.ok()) return;
    if (kind == RecordKind::kEvent && !choice_.window.Overlaps(time, time)) return;
    if (!selector_->Passes(thread, method, record)) return;
    if (kind == RecordKind::kEvent) out_.At(time);
    took_event_ |= kind == RecordKind::kEvent;
    take_(program(), thread, record);
  }

  const Choice choice_;
  ExportOutput& out_;
  RecordExporter::Take take_;
  std::optional<RecordSelector> selector_;
  bool instructions_ = false;
  bool took_event_ = false;
  uint64_t end_ = 0;
  std::unordered_map<ThreadId, uint64_t> times_;
};

}  // namespace

void RecordExporter::Declare(Arguments& arguments) {
  arguments.Add("--event", filter_.events,
                "These record types, not just the infrequent ones; a glob, may be repeated");
  arguments.Add("--class", filter_.classes, "Only records in or about these classes; likewise");
  arguments.Add("--method", filter_.methods, "Only records in these methods; likewise");
  arguments.Add("--values", with_values_, "Export arguments, results and messages too");
  window_.Declare(arguments);
  spaces_.Declare(arguments);
}

bool RecordExporter::selects_within_types() const {
  return !filter_.classes.empty() || !filter_.methods.empty() || window_.given();
}

absl::StatusOr<std::vector<const RecordType*>> RecordExporter::Choose(
    const Schema& schema, Analysis& analysis, ExportOutput& out, bool entities, Take take) const {
  if (absl::Status status = filter_.Check(schema); !status.ok()) return status;
  std::vector<const RecordType*> chosen;
  std::vector<std::string> left_out;
  for (const RecordType& type : schema.types) {
    if (type.counted || (HoldsValues(type) && !with_values_)) continue;
    const auto is_among = [&](const auto& names) {
      return absl::c_linear_search(names, type.name);
    };
    if (!filter_.events.empty()) {
      if (AnyMatches(filter_.events, type.name, GlobMode::kIgnoreCase)) chosen.push_back(&type);
    } else if (type.period == 1 && (is_among(kFlowEvents) || is_among(kFrequent))) {
      left_out.push_back(type.name);
    } else if (type.kind != RecordKind::kEntity && !is_among(kPlumbing)) {
      chosen.push_back(&type);
    }
  }
  if (!left_out.empty()) {
    out.Note("these frequent records are left out, unless --event names them: " +
             absl::StrJoin(left_out, ", "));
  }
  ChosenRecords::Choice choice{filter(), window_, {}, entities};
  choice.filter.events = {"*"};
  choice.values = with_values_;
  for (const RecordType* type : chosen) {
    choice.types.insert(type->id);
    choice.flow |= absl::c_linear_search(kFlowEvents, type->name);
  }
  analysis.Use<ChosenRecords>(std::move(choice), out, std::move(take));
  return chosen;
}

}  // namespace startrail
