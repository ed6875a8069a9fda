#include "tools/analyzer/operations/metrics_operation.h"

#include <algorithm>
#include <future>
#include <iostream>
#include <utility>

#include "proto/container/command_line.h"
#include "tools/analyzer/replay.h"

namespace startrail {
namespace {

std::vector<const Metric*> EveryMetric() {
  std::vector<const Metric*> metrics;
  for (const auto& [name, metric] : Metrics()) metrics.push_back(&metric);
  return metrics;
}

// Empty if every option has a value.
std::string UnsetOption(const OperationType& type) {
  for (const OperationOption& option : type.options) {
    if (option.value.empty()) {
      return "needs the option " + option.name + ": " + option.help;
    }
  }
  return "";
}

}  // namespace

struct MetricsOperation::OwnPipeline {
  explicit OwnPipeline(SpaceRule rule) {
    pipeline.rule = std::move(rule);
    pipeline.jobs = ReplayOptions().Jobs();
  }

  Pipeline pipeline;
  Assembly assembly{pipeline, std::cout};  // only its transformers are made
};

MetricsOperation::MetricsOperation(SpaceRule rule)
    : MetricsOperation(EveryMetric(), SpacesOf(std::nullopt), std::move(rule)) {}

MetricsOperation::MetricsOperation(const std::vector<const Metric*>& metrics,
                                   std::vector<Space> spaces, SpaceRule rule)
    : own_(std::make_shared<OwnPipeline>(std::move(rule))), spaces_(std::move(spaces)) {
  Use(metrics, own_->assembly);
}

MetricsOperation::MetricsOperation(const std::vector<const Metric*>& metrics,
                                   std::vector<Space> spaces, Assembly& assembly)
    : spaces_(std::move(spaces)) {
  Use(metrics, assembly);
}

void MetricsOperation::Use(const std::vector<const Metric*>& metrics, Assembly& assembly) {
  pipeline_ = &assembly.pipeline();
  for (const Metric* metric : metrics) {
    metrics_.push_back(pipeline_->Find("metrics." + metric->name));
    for (const std::string& name : metric->uses) transformers_.push_back(&assembly.Get(name));
  }
}

Needs MetricsOperation::needs() const {
  Needs needs{.profile = true, .operations = transformers_, .spaces = &pipeline_->rule};
  for (const OperationType* type : metrics_) {
    const std::vector<Need>& events = type->metric->needs;
    if (type->metric->optional && !type->chosen) continue;
    needs.optional_events.insert(needs.optional_events.end(), events.begin(), events.end());
  }
  return needs;
}

void MetricsOperation::Finish(const TraceView& trace, const Profile& profile,
                              const Coverage& coverage) {
  report_ = Compute(trace, profile, /*whole_run=*/true);
  report_.complete = coverage.complete();
}

bool MetricsOperation::TakesRetired() const {
  return std::ranges::all_of(metrics_,
                             [](const OperationType* type) { return type->metric->takes_retired; });
}

void MetricsOperation::OnRetire(const TraceView& trace, const RetiredCode& code) {
  UpdateHierarchy(trace.program);
  for (const Space space : spaces_) {
    running_.try_emplace(space, std::make_shared<RunningTotals>());
    ComputeIn(space, trace, code.profile, /*whole_run=*/true, &code);
  }
}

void MetricsOperation::UpdateHierarchy(const Program& program) {
  if (hierarchy_ && hierarchy_version_ == program.class_version()) return;
  hierarchy_.emplace(program);
  hierarchy_version_ = program.class_version();
}

MetricReport MetricsOperation::Compute(const TraceView& trace, const Profile& profile,
                                       bool whole_run) {
  UpdateHierarchy(trace.program);
  // An interval is mostly too small to be worth a thread.
  const bool in_parallel = whole_run && pipeline_->jobs > 1;
  std::vector<std::future<std::vector<Outcome>>> pending;
  pending.reserve(spaces_.size());
  for (const Space space : spaces_) {
    const bool aside = in_parallel && !pending.empty() && pending.size() < pipeline_->jobs;
    pending.push_back(std::async(aside ? std::launch::async : std::launch::deferred, [&, space] {
      return ComputeIn(space, trace, profile, whole_run);
    }));
  }

  MetricReport report{ShareableCommandLine(trace.header.command_line), true, spaces_, {}};
  for (const OperationType* type : metrics_) report.results.push_back({type->metric, {}, ""});
  for (size_t i = 0; i < spaces_.size(); ++i) {
    std::vector<Outcome> outcomes = pending[i].get();
    for (size_t j = 0; j < outcomes.size(); ++j) {
      MetricResult& result = report.results[j];
      if (const auto* unmet = std::get_if<std::string>(&outcomes[j])) {
        result.unavailable = result.values.empty() ? *unmet : "in app and lib, " + *unmet;
      } else {
        result.values[spaces_[i]] = std::get<MetricValue>(std::move(outcomes[j]));
      }
    }
  }
  return report;
}

std::vector<MetricsOperation::Outcome> MetricsOperation::ComputeIn(
    Space space, const TraceView& trace, const Profile& profile, bool whole_run,
    const RetiredCode* retired) const {
  const Schema& schema = trace.header.schema;
  const ReadSummary& summary = trace.summary;
  const bool with_totals = whole_run && summary.footer && !summary.partial && trace.part == nullptr;
  SpaceProfile share(
      trace.program, profile, pipeline_->rule, space,
      running_.empty() || !whole_run ? std::make_shared<RunningTotals>() : running_.at(space));
  share.retired = retired;
  share.whole_run = whole_run;
  share.hierarchy = hierarchy_ ? &*hierarchy_ : nullptr;
  if (space == Space::kWhole && with_totals) share.UseTotals(schema, summary.footer->counted);
  std::vector<Outcome> outcomes;
  // The totals may yet come.
  const bool may_have_totals = with_totals || retired != nullptr;
  for (const OperationType* const& type : metrics_) {
    std::string unmet = UnmetNeeds(
        schema, type->metric->needs,
        {.by_space = space != Space::kWhole, .with_totals = may_have_totals, .of_profile = true});
    share.running->next = {static_cast<const void*>(&type)};
    if (unmet.empty()) unmet = UnsetOption(*type);
    share.options = &type->options;
    outcomes.push_back(unmet.empty() ? Outcome(type->metric->compute(share)) : Outcome(unmet));
  }
  return outcomes;
}

}  // namespace startrail
