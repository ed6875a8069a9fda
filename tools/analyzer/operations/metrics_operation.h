// Computes metrics in each space, or says why a trace cannot give them.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "tools/analyzer/model/space.h"
#include "tools/analyzer/operation.h"
#include "tools/analyzer/pipeline.h"
#include "tools/analyzer/pipeline/metric.h"

namespace startrail {

struct MetricResult {
  const Metric* metric = nullptr;
  std::map<Space, MetricValue> values;  // where it is available
  std::string unavailable;              // why not everywhere, with the spec lines to add
};

struct MetricReport {
  std::string benchmark;  // the traced command line
  bool complete = true;
  std::vector<Space> spaces;
  std::vector<MetricResult> results;
};

class MetricsOperation : public Operation {
 public:
  // Every metric, in every space.
  explicit MetricsOperation(SpaceRule rule);
  // The report has a result for each metric, in their order.
  MetricsOperation(const std::vector<const Metric*>& metrics, std::vector<Space> spaces,
                   SpaceRule rule);
  // As a part of a pipeline, with its options.
  MetricsOperation(const std::vector<const Metric*>& metrics, std::vector<Space> spaces,
                   Assembly& assembly);

  Needs needs() const override;
  bool TakesRetired() const override;
  void OnRetire(const TraceView& trace, const RetiredCode& code) override;
  void Finish(const TraceView& trace, const Profile& profile, const Coverage& coverage) override;

  const MetricReport& report() const { return report_; }

 protected:
  MetricReport Compute(const TraceView& trace, const Profile& profile, bool whole_run);

 private:
  struct OwnPipeline;
  using Outcome = std::variant<MetricValue, std::string>;  // or why there is none

  void Use(const std::vector<const Metric*>& metrics, Assembly& assembly);
  void UpdateHierarchy(const Program& program);
  // With `retired`, the outcomes mean nothing yet.
  std::vector<Outcome> ComputeIn(Space space, const TraceView& trace, const Profile& profile,
                                 bool whole_run, const RetiredCode* retired = nullptr) const;

  std::shared_ptr<OwnPipeline> own_;
  const Pipeline* pipeline_ = nullptr;
  std::vector<const OperationType*> metrics_;
  std::vector<Operation*> transformers_;
  std::vector<Space> spaces_;
  std::optional<Hierarchy> hierarchy_;
  uint64_t hierarchy_version_ = 0;
  std::map<Space, std::shared_ptr<RunningTotals>> running_;  // once code has been retired
  MetricReport report_;
};

}  // namespace startrail
