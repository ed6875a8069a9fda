// Computes metrics in each space, or says why a trace cannot give them.
#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "tools/analyzer/metric.h"
#include "tools/analyzer/operation.h"
#include "tools/analyzer/space.h"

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
  MetricsOperation(std::vector<const Metric*> metrics, std::vector<Space> spaces, SpaceRule rule)
      : metrics_(std::move(metrics)), spaces_(std::move(spaces)), rule_(std::move(rule)) {}

  Needs needs() const override { return {.profile = true}; }
  void Finish(const TraceView& trace, const Profile& profile, const Coverage& coverage) override;

  const MetricReport& report() const { return report_; }

 private:
  std::vector<const Metric*> metrics_;
  std::vector<Space> spaces_;
  SpaceRule rule_;
  MetricReport report_;
};

}  // namespace startrail
