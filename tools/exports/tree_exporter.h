// What the exports of the calling-context tree share.
#pragma once

#include <string>

#include "tools/analyses/call_tree.h"
#include "tools/exports/exporter.h"
#include "tools/reports/profile_arguments.h"

namespace startrail {

class TreeExporter : public Exporter {
 public:
  void Declare(Arguments& arguments) override;
  absl::Status Resolve() override;
  std::vector<Need> events() const override { return by_.events(); }
  absl::Status Prepare(const Schema& schema, Analysis& analysis, ExportOutput& out) override;
  bool TakesRetired() const override { return true; }
  absl::Status Finish(const TraceView& trace, const Profile& profile, ExportOutput& out) final;

 protected:
  static constexpr const char* kSmaller = "--min-share 0.01% or --space app";

  // `options` has what the arguments say.
  virtual void Adjust(CallTree::Options& /*options*/) const {}
  virtual void Write(const TraceView& trace, ExportOutput& out) const = 0;

  const CallTree& tree() const { return *tree_; }
  const MeasureArgument& by() const { return by_; }
  // False for the root and for threads, which hold the costs of no frame.
  bool IsFrame(uint32_t node) const {
    return node != 0 && tree_->LabelOf(node).kind != LabelKind::kThread;
  }

 private:
  void FoldToFit(const TraceView& trace);

  MeasureArgument by_;
  MergeArgument merge_;
  bool threads_ = false;
  bool signatures_ = false;
  std::string min_share_text_;
  double min_share_ = 0;
  uint64_t max_contexts_ = CallTree::Options().max_nodes;
  CallTree* tree_ = nullptr;
  bool has_stacks_ = false;
  bool folded_to_fit_ = false;
};

}  // namespace startrail
