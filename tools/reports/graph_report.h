// What the reports on the call graph share.
#pragma once

#include "tools/analyses/call_graph.h"
#include "tools/reports/profile_arguments.h"
#include "tools/reports/report.h"

namespace startrail {

class GraphReport : public Report {
 public:
  void Declare(Arguments& arguments) override {
    by_.Declare(arguments);
    merge_.Declare(arguments);
  }

  std::vector<Need> events() const override { return by_.events(); }

  absl::Status Prepare(const Schema& schema, Analysis& analysis) override {
    absl::Status status = CheckCallStacks(schema);
    status.Update(by_.Choose(schema));
    if (status.ok()) graph_ = &analysis.Use<CallGraph>(merge_.AddedTo(rule()));
    return status;
  }

  bool TakesRetired() const override { return true; }

  absl::Status CheckFilters(const Program& /*program*/, const Table& /*table*/) const override {
    return CheckWorkIn(rule().space, graph().whole() != Costs());
  }

 protected:
  const CallGraph& graph() const { return *graph_; }
  const Measure& by() const { return *by_; }
  const std::vector<Measure>& measures() const { return by_.available(); }
  LabelKind merged() const { return merge_.kind(); }
  uint64_t whole() const { return by().Of(graph().whole()); }

 private:
  MeasureArgument by_;
  MergeArgument merge_;
  const CallGraph* graph_ = nullptr;
};

}  // namespace startrail
