#include "tools/exports/tree_exporter.h"

#include "absl/strings/str_cat.h"

namespace startrail {

void TreeExporter::Declare(Arguments& arguments) {
  by_.Declare(arguments);
  merge_.Declare(arguments);
  spaces_.Declare(arguments);
  arguments.Add("--threads", threads_, "Start each stack with its thread's name");
  arguments.Add("--signatures", signatures_, "Tell overloads apart by their parameters");
  arguments.Add("--min-share", min_share_text_,
                "Fold lighter calls into one frame, [pruned]; default: as it takes to fit 50 MB");
  arguments.Add("--max-contexts", max_contexts_, "The most call stacks to keep in memory");
}

absl::Status TreeExporter::Resolve() {
  constexpr uint64_t kMostContexts = 1'000'000'000;
  if (max_contexts_ == 0 || max_contexts_ > kMostContexts) {
    return absl::InvalidArgumentError("--max-contexts takes a number from 1 to 1000000000");
  }
  if (min_share_text_.empty()) return absl::OkStatus();
  return ParsePercentage("--min-share", min_share_text_, min_share_);
}

absl::Status TreeExporter::Prepare(const Schema& schema, Analysis& analysis,
                                   ExportOutput& /*out*/) {
  if (absl::Status status = by_.Choose(schema); !status.ok()) return status;
  const bool overloads = merge_.kind() == LabelKind::kMethod && !signatures_;
  CallTree::Options options{.labels = {overloads ? LabelKind::kOverloads : merge_.kind(),
                                       spaces_.space(), spaces_.rule()},
                            .by_thread = threads_,
                            .max_nodes = max_contexts_,
                            .weight = *by_};
  Adjust(options);
  tree_ = &analysis.Use<CallTree>(options);
  has_stacks_ = HasCallStacks(schema);
  return absl::OkStatus();
}

absl::Status TreeExporter::Finish(const TraceView& trace, const Profile& /*profile*/,
                                  ExportOutput& out) {
  bool has_frames = false;
  for (uint32_t node = 0; node < tree_->shape().size(); ++node) has_frames |= IsFrame(node);
  absl::Status found = CheckWorkIn(spaces_.space(), has_frames);
  if (!found.ok()) return found;
  if (min_share_ > 0) tree_->PruneBelow(min_share_);
  if (min_share_text_.empty() && out.is_rehearsal()) FoldToFit(trace);
  if (folded_to_fit_) {
    out.Note("to stay under 50 MB, the lightest calls are folded into [pruned]; see --min-share");
  } else if (tree_->overflowed()) {
    out.Note(absl::StrCat("there were more than ", max_contexts_,
                          " call stacks, so the lightest are folded into [pruned]; see "
                          "--max-contexts"));
  }
  if (!has_stacks_) out.Note("the trace has no calls, so each stack is just the allocating method");
  Write(trace, out);
  return absl::OkStatus();
}

// A real program's stacks take gigabytes, nearly all for calls too light to see in a flame graph.
void TreeExporter::FoldToFit(const TraceView& trace) {
  constexpr uint64_t kComfortableSize = 50'000'000;
  for (size_t nodes = tree_->shape().size(); nodes > 0; tree_->PruneTo(nodes /= 2)) {
    ExportOutput rehearsal(nullptr, kComfortableSize);
    Write(trace, rehearsal);
    if (!rehearsal.too_large()) break;
    folded_to_fit_ = true;
  }
}

}  // namespace startrail
