// Sums up the exact lifetimes of each space's objects, if the trace has the object graph.
#include <algorithm>
#include <memory>
#include <utility>

#include "tools/analyzer/pipeline.h"
#include "tools/graph/site_deaths.h"

namespace startrail {
namespace {

class Deaths : public Transformer {
 public:
  explicit Deaths(SpaceRule rule) : rule_(std::move(rule)) {}

  Needs needs() const override { return {.operations = {graph_.get()}}; }
  bool TakesRetired() const override { return true; }

  void Contribute(Profile& profile, bool last) override {
    if (!last || !CheckGraph(graph_->trace().header.schema).ok()) return;
    const auto by_space = LifetimesBySpace(*graph_, rule_);
    if (!by_space.ok()) return;
    for (size_t space = 0; space < by_space->size(); ++space)
      Add((*by_space)[space], profile.exact_lifetimes[space]);
  }

 private:
  static void Add(const Lifetimes& lifetimes, DeathProfile& sum) {
    for (size_t age = 0; age < Lifetimes::kAges; ++age) {
      const auto* const bound = std::ranges::lower_bound(kLifetimeBounds, Lifetimes::Age(age));
      sum.deaths[bound - kLifetimeBounds.begin()] += lifetimes.died_by[age];
    }
    sum.lifetime_sum += static_cast<double>(lifetimes.lifetime_sum);
    sum.drag_sum += static_cast<double>(lifetimes.drag_sum);
  }

  const SpaceRule rule_;
  std::unique_ptr<GraphWithoutUses> graph_ = std::make_unique<GraphWithoutUses>();
};

const RegisterOperation kDeathsOperation({
    .name = "transformers.deaths",
    .summary = "finds in the object graph when each object dies",
    .create =
        [](Assembly& assembly, const std::vector<OperationOption>&) {
          return std::make_unique<Deaths>(assembly.pipeline().rule);
        },
    .needs_graph = true,
});

}  // namespace
}  // namespace startrail
