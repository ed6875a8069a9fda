// The tree of calling contexts.
#include <algorithm>

#include "absl/container/flat_hash_set.h"
#include "tools/viewer/queries/query.h"

namespace startrail::viewer {
namespace {

constexpr size_t kMaxFlameNodes = 20'000;
constexpr int64_t kFinestFlameShare = 10'000;

SeriesId ContextSeries(Axis axis) {
  if (axis == kBytecodes) return kContextBytecodes;
  return axis == kBytes ? kContextBytes : kContextCalls;
}

// The caller and the callee of each call at a selected site, as groups of `methods`.
absl::flat_hash_set<std::pair<uint32_t, uint32_t>> SelectedCalls(const Query& query,
                                                                 const Groups& methods) {
  EventTable& calls = query.index.catalog().calls();
  const Mask mask = query.scope.EntityMaskOf(calls);
  const Groups& callers = calls.GroupsOf(*calls.FindDimension("caller"));
  const Groups& callees = calls.GroupsOf(*calls.FindDimension("method"));
  absl::flat_hash_set<std::pair<uint32_t, uint32_t>> selected;
  for (Key key = 0; key < mask.keys.size(); ++key) {
    if (mask.keys[key] == 0) continue;
    const auto caller = methods.by_name.find(callers.names[callers.of_key[key]]);
    const auto callee = methods.by_name.find(callees.names[callees.of_key[key]]);
    if (caller == methods.by_name.end() || callee == methods.by_name.end()) continue;
    selected.emplace(caller->second, callee->second);
  }
  return selected;
}

// A selected method brings all that it calls, and a selected site what is called there. A removed
// method takes away only its own cost, or removing java.* would take every thread's stacks.
Mask StacksOf(const Query& query, EventTable& contexts, const Groups& methods) {
  Mask mask = query.scope.EntityMaskOf(contexts);
  if (mask.keys.empty() || query.scope.entities()->exclude) return mask;
  const bool of_sites = mask.fit == Mask::kByMethod;
  absl::flat_hash_set<std::pair<uint32_t, uint32_t>> calls;
  if (of_sites) calls = SelectedCalls(query, methods);
  mask.keys[Catalog::kRootContext] = mask.keys[Catalog::kOverflowContext] = 0;
  std::vector<uint8_t> with_callees(mask.keys.size());
  for (Key key = 1; key < mask.keys.size(); ++key) {
    const Key parent = query.index.catalog().context_tree().parent(key);
    with_callees[key] = with_callees[parent] != 0 ||
                        (of_sites ? calls.contains({methods.of_key[parent], methods.of_key[key]})
                                  : mask.keys[key] != 0);
    mask.keys[key] |= with_callees[key];
  }
  return mask;
}

// Hides the library's frames as the reports do: their cost goes to the application's frame that
// called them, which also becomes the parent of any callback. Calls of the library count for
// nobody.
void FoldLibrary(EventTable& contexts, const Groups& methods, Axis axis, std::vector<Key>& parents,
                 std::vector<int64_t>& own) {
  const std::vector<uint8_t>& application = contexts.ApplicationKeys();
  std::vector<Key> shown_as(parents.size(), Catalog::kRootContext);
  absl::flat_hash_map<std::pair<Key, uint32_t>, Key> children;
  for (Key key = 1; key < parents.size(); ++key) {
    const Key parent = parents[key] = shown_as[parents[key]];
    const bool hidden = application[key] == 0;
    shown_as[key] =
        hidden ? parent : children.try_emplace({parent, methods.of_key[key]}, key).first->second;
    const int64_t cost = std::exchange(own[key], 0);
    if (!hidden || axis != kCalls) own[shown_as[key]] += cost;
  }
  own[Catalog::kRootContext] = 0;
}

}  // namespace

absl::StatusOr<Answer> AskFlame(const Query& query) {
  EventTable& contexts = query.index.catalog().contexts();
  const ContextTree& tree = query.index.catalog().context_tree();
  const Groups& methods = contexts.GroupsOf(contexts.dimensions.front());
  const Mask mask = StacksOf(query, contexts, methods);
  std::vector<int64_t> own(contexts.keys());
  mask.ForEach(query.scope.slices().buckets, ContextSeries(query.axis()),
               [&](Key key, ThreadIndex, int64_t value) { own[key] += value; });
  std::vector<Key> parents(own.size());
  for (Key key = 0; key < parents.size(); ++key) parents[key] = tree.parent(key);
  if (query.scope.application_only()) {
    FoldLibrary(contexts, methods, query.axis(), parents, own);
  }
  std::vector<int64_t> totals = own;
  for (Key key = totals.size() - 1; key > 0; --key) totals[parents[key]] += totals[key];
  int64_t least = totals[0] / kFinestFlameShare + 1;
  const auto shown = [&](int64_t total) { return total >= least; };
  while (static_cast<size_t>(std::ranges::count_if(totals, shown)) > kMaxFlameNodes) least *= 2;

  RowNumbers rows(methods);
  std::vector<std::array<int64_t, 4>> nodes = {{-1, -1, totals[0], own[0]}};
  absl::flat_hash_map<Key, int64_t> node_of = {{Catalog::kRootContext, 0}};
  for (Key key = 1; key < totals.size(); ++key) {
    if (!shown(totals[key])) continue;
    node_of[key] = std::ssize(nodes);
    nodes.push_back({node_of[parents[key]], rows.Of(methods.of_key[key]), totals[key], own[key]});
  }
  Answer answer{{}, rows.names(), mask.fit};
  answer.data.Add("nodes", nodes).Add("overflow", totals[Catalog::kOverflowContext]);
  return answer;
}

}  // namespace startrail::viewer
