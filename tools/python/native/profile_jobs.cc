// The jobs that need only the totals of a trace.
#include <sstream>
#include <unordered_set>
#include <utility>

#include "tools/analyzer/operations/metric_formats.h"
#include "tools/analyzer/operations/metrics_operation.h"
#include "tools/analyzer/pipeline/pipeline_choices.h"
#include "tools/python/native/jobs.h"

namespace startrail::python {
namespace {

class CountRows : public Operation {
 public:
  using By = CountsOperation::By;

  CountRows(Filter filter, By by, Outlet& outlet)
      : filter_(std::move(filter)), by_(by), outlet_(outlet) {}

  Needs needs() const override {
    // Picking by class or method needs the same fields as picking a space.
    const bool everything = filter_.classes.empty() && filter_.methods.empty();
    std::ostringstream unused;
    return CountsOperation(by_, everything ? filter_.space : Space::kApp, {}, unused).needs();
  }
  bool AfterChunk(const Chunk& /*chunk*/) override { return !outlet_.cancelled(); }

  bool TakesRetired() const override { return true; }
  void OnRetire(const TraceView& trace, const RetiredCode& code) override {
    Send(trace, code.profile);
    outlet_.Retire(code);
    sent_.clear();
  }
  void Finish(const TraceView& trace, const Profile& profile,
              const Coverage& /*coverage*/) override {
    Send(trace, profile);
  }

 private:
  void Send(const TraceView& trace, const Profile& profile) {
    RecordSelector selector(filter_, trace);
    if (by_ == By::kAllocation) {
      for (const AllocationProfile& allocation : profile.allocations) {
        if (!selector.PassesMethod(allocation.site.method)) continue;
        SendClass(trace.program, allocation.class_id);
        outlet_.AddRow({allocation.class_id, allocation.objects, allocation.bytes});
      }
      return;
    }
    for (const auto& [id, method] : profile.methods) {
      if (selector.PassesMethod(id)) SendMethod(trace.program, id, method);
    }
  }

  void SendClass(const Program& program, ClassId id) {
    if (sent_.insert(id).second) outlet_.batch().classes.emplace_back(id, program.Class(id));
  }

  void SendMethod(const Program& program, MethodId id, const MethodProfile& method) {
    SendClass(program, program.Method(id).class_id);
    outlet_.batch().methods.emplace_back(id, program.Method(id));
    if (by_ == By::kMethod) {
      if (method.entries != 0) outlet_.AddRow({id, method.entries});
      return;
    }
    for (size_t i = 0; i < method.counts.size(); ++i) {
      if (method.counts[i] == 0) continue;
      const Instruction& instruction = program.CodeOf(id)->instructions[i];
      outlet_.AddRow({id, instruction.offset, OpcodeCell(instruction), method.counts[i]});
    }
  }

  Filter filter_;
  By by_;
  Outlet& outlet_;
  std::unordered_set<ClassId> sent_;
};

class MetricTexts : public MetricsOperation {
 public:
  MetricTexts(Assembly& assembly, Outlet& outlet)
      : MetricsOperation(EnabledMetrics(assembly.pipeline()), SpacesOf(std::nullopt), assembly),
        outlet_(outlet) {}

  bool AfterChunk(const Chunk& /*chunk*/) override { return !outlet_.cancelled(); }

  void OnInterval(const TraceView& trace, const Profile& profile,
                  const Interval& interval) override {
    has_intervals_ = true;
    if (outlet_.cancelled()) return;
    outlet_.AddText(interval.unit);
    Add("json", Compute(trace, profile, /*whole_run=*/false));
    outlet_.AddRow({interval.number, interval.start, interval.end});
    outlet_.Flush();
  }

  void Finish(const TraceView& trace, const Profile& profile, const Coverage& coverage) override {
    if (has_intervals_ || outlet_.cancelled()) return;
    MetricsOperation::Finish(trace, profile, coverage);
    Add("json", report());
    Add("xml", report());
  }

 private:
  void Add(const std::string& format, const MetricReport& metrics) {
    std::ostringstream text;
    WriteMetrics(format, metrics, text);
    outlet_.AddText(text.str());
  }

  Outlet& outlet_;
  bool has_intervals_ = false;
};

}  // namespace

absl::StatusOr<Coverage> CountsJob(TraceReader& reader, Outlet& outlet, const Filter& filter,
                                   int by) {
  CountRows operation(filter, static_cast<CountsOperation::By>(by), outlet);
  return ReplayFiltered(reader, filter, {&operation});
}

absl::StatusOr<Coverage> MetricsJob(TraceReader& reader, Outlet& outlet, const Pipeline& pipeline,
                                    const Filter& filter) {
  std::ostringstream unused;
  Assembly assembly(pipeline, unused);
  std::vector<Operation*> operations = assembly.Enabled();
  MetricTexts texts(assembly, outlet);
  operations.push_back(&texts);
  return ReplayFiltered(reader, filter, operations);
}

}  // namespace startrail::python
