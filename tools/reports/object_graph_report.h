// What the reports share that replay the object graph.
#pragma once

#include <vector>

#include "tools/graph/stored_graph.h"
#include "tools/reports/report.h"

namespace startrail {

template <typename Graph>
class ObjectGraphReport : public Report {
 public:
  static constexpr bool kNeedsGraph = true;

  std::vector<Need> events() const override { return {kNeedGraph}; }

  absl::Status Prepare(const Schema& schema, Analysis& analysis) override {
    absl::Status status = CheckGraph(schema);
    if (status.ok()) graph_ = &analysis.Use<Graph>();
    return status;
  }

  bool TakesRetired() const override { return true; }

  absl::Status CheckFilters(const Program& program, const Table& table) const override {
    return status_.ok() ? Report::CheckFilters(program, table) : status_;
  }

 protected:
  Graph* graph_ = nullptr;
  absl::Status status_;  // of the graph's replay
};

}  // namespace startrail
