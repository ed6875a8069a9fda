#include "tools/analyses/call_tree.h"

#include <algorithm>
#include <functional>

namespace startrail {

void CallTree::Start(const TraceView& trace) {
  ContextCounter::Start(trace);
  pruned_ = labels_->Pruned();
}

void CallTree::MakeRoom() {
  overflowed_ = true;
  PruneTo(options_.max_nodes / 2);
}

std::vector<double> CallTree::Shares() const {
  const std::vector<Costs> totals = tree_.SumUp(costs_);
  std::vector<double> shares(totals.size());
  for (const Measure& measure : kMeasures) {
    const auto whole = static_cast<double>(measure.Of(totals[0]));
    if (whole == 0 || measure != options_.weight.value_or(measure)) continue;
    for (size_t i = 0; i < totals.size(); ++i) {
      shares[i] = std::max(shares[i], static_cast<double>(measure.Of(totals[i])) / whole);
    }
  }
  return shares;
}

void CallTree::PruneBelow(double share) {
  std::vector<bool> kept;
  for (const double own : Shares()) kept.push_back(own >= share);
  Fold(std::move(kept), pruned_);
}

void CallTree::PruneTo(size_t nodes) {
  if (tree_.size() <= nodes) return;
  const std::vector<double> shares = Shares();
  std::vector<double> ranked = shares;
  // Each node that stays may gain a "[pruned]".
  const auto first_dropped = ranked.begin() + static_cast<ptrdiff_t>(nodes / 2);
  std::nth_element(ranked.begin(), first_dropped, ranked.end(), std::greater());
  std::vector<bool> kept(shares.size());
  for (size_t i = 0; i < shares.size(); ++i) kept[i] = shares[i] > *first_dropped;
  Fold(std::move(kept), pruned_);
}

}  // namespace startrail
