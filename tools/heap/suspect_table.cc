#include "tools/heap/suspect_table.h"

#include <algorithm>
#include <numeric>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "tools/heap/edge_labels.h"
#include "tools/heap/heaviest_path.h"
#include "tools/heap/report.h"
#include "tools/heap/suspects.h"

namespace startrail {
namespace {

constexpr size_t kContentRows = 5;

// As in a.B.cache.table, from the last static field or the root on.
std::string ChainOf(const HeapGraph& graph, std::span<const PathStep> path) {
  std::string chain;
  for (size_t i = 0; i < path.size(); ++i) {
    const HeapClass* const owner = i == 0 ? nullptr : graph.AsClass(path[i - 1].node);
    const std::string& via = path[i].via;
    if (owner != nullptr) {
      chain = absl::StrCat(owner->name, ".", absl::StripPrefix(via, "static "));
    } else if (i == 0) {
      chain = absl::StrCat("(", via, ")");
    } else {
      chain += via.starts_with('[') ? "[]" : via;
    }
  }
  return chain;
}

class SuspectRows {
 public:
  SuspectRows(Dump& dump, const HeapGraph& graph, const Retention& retention,
              const SuspectOptions& options)
      : dump_(dump),
        graph_(graph),
        retention_(retention),
        options_(options),
        suspects_(graph, retention),
        changes_(suspects_.all().size()),
        contents_(suspects_.all().size()) {}

  absl::StatusOr<Table> Make() {
    absl::Status status = CountContents();
    if (options_.earlier != nullptr) status.Update(FindChanges());
    std::vector<size_t> order(suspects_.all().size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), [&](size_t at) { return changes_[at]; });
    for (; status.ok() && rank_ < std::min<uint64_t>(order.size(), options_.most);)
      status = Add(order[rank_++]);
    if (!status.ok()) return status;
    return std::move(table_);
  }

 private:
  using TypeAndSite = std::pair<uint32_t, uint32_t>;

  absl::Status CountContents() {
    std::vector<uint32_t> sites;
    if (options_.sites != nullptr) {
      absl::StatusOr<std::vector<uint32_t>> found = options_.sites->SitesOf(graph_.ids());
      if (!found.ok()) return found.status();
      sites = *std::move(found);
    }
    for (Node node = 1; node < graph_.size(); ++node) {
      if (suspects_.Of(node) == Suspects::kNone) continue;
      Held& held =
          contents_[suspects_.Of(node)][{graph_.TypeOf(node), sites.empty() ? 0 : sites[node]}];
      ++held.count;
      held.bytes += graph_.BytesOf(node);
    }
    return absl::OkStatus();
  }

  absl::Status FindChanges() {
    const absl::StatusOr<BigVector<uint64_t>> paths = HashPaths(dump_, graph_);
    if (!paths.ok()) return paths.status();
    const RetainedByPath now(graph_, retention_, *paths);
    const RetainedByPath& before = *options_.earlier;
    // Paths have no indexes, so several objects may share one. Those are paired by size.
    const auto change_of = [&](Node node) {
      const uint64_t bytes = retention_.RetainedBy(node);
      const std::span<const uint64_t> alike = now.At((*paths)[node]);
      const std::span<const uint64_t> were = before.At((*paths)[node]);
      const size_t rank = std::ranges::find(alike, bytes) - alike.begin();
      return bytes - (rank < were.size() ? were[rank] : 0);
    };
    for (size_t i = 0; i < changes_.size(); ++i) {
      const Suspect& suspect = suspects_.all()[i];
      uint64_t change = change_of(suspect.holder);
      if (suspect.holder == kRootNode) {
        const std::string_view name = graph_.TypeName(suspect.member_type);
        change = now.OfShared(name) - before.OfShared(name);
      }
      for (const Node node : suspect.apart) change -= change_of(node);
      changes_[i] = static_cast<int64_t>(change);
    }
    return absl::OkStatus();
  }

  absl::Status Add(size_t number) {
    const Suspect& suspect = suspects_.all()[number];
    const bool is_alone = suspect.member_type == kNoNode;
    const absl::StatusOr<HeaviestPath> path = FindHeaviestPath(
        dump_, graph_, FindLastingPaths(dump_.outline(), graph_.edges()),
        {[&](Node node) { return suspects_.IsMember(number, node); },
         [&](Node node) { return is_alone ? suspect.bytes : retention_.RetainedBy(node); }});
    if (!path.ok()) return path.status();
    const std::span<const PathStep> steps = path->steps;
    uint64_t count = 0;
    for (const auto& [key, held] : contents_[number]) count += held.count;
    // An element's index says nothing, but the name of a field does.
    const bool ends_in_element = !steps.empty() && steps.back().via.starts_with('[');
    TableRow& head = AddRow("suspect", ChainOf(graph_, steps.first(steps.size() - ends_in_element)),
                            suspect.holder, {count, suspect.bytes});
    if (suspect.holder == kRootNode)
      head[kClass] = std::string(graph_.TypeName(suspect.member_type));
    if (changes_[number]) head[kChange] = *changes_[number];
    for (size_t step = 0; step < steps.size(); ++step)
      AddRow("path", steps[step].via, steps[step].node, path->held[step]);
    AddContents(number);
    return absl::OkStatus();
  }

  void AddContents(size_t number) {
    std::vector<std::pair<TypeAndSite, Held>> most(contents_[number].begin(),
                                                   contents_[number].end());
    std::ranges::sort(most, [](const auto& a, const auto& b) {
      return std::pair(b.second.bytes, a.first) < std::pair(a.second.bytes, b.first);
    });
    most.resize(std::min(most.size(), kContentRows));
    for (const auto& [key, held] : most) {
      TableRow& row = AddRow("holds", "", kRootNode, held);
      row[kClass] = std::string(graph_.TypeName(key.first));
      if (key.second == 0) continue;
      const TableRow site = options_.sites->Describe(key.second);
      if (std::holds_alternative<std::monostate>(site[0])) continue;
      row[kMethod] = std::get<std::string>(site[0]) + "." + std::get<std::string>(site[1]);
      std::copy(site.end() - 2, site.end(), row.end() - 2);
    }
  }

  TableRow& AddRow(const char* role, const std::string& via, Node node, Held held) {
    const bool is_object = node != kRootNode;
    TableRow& row = table_.rows.emplace_back(TableRow{
        rank_, role, via, is_object ? static_cast<uint64_t>(graph_.ids()[node]) : TableCell(),
        is_object ? graph_.Describe(node) : "", held.count, held.bytes,
        ShareText(held.bytes, retention_.RetainedBy(kRootNode))});
    row.resize(table_.columns.size());
    return row;
  }

  enum Column : uint8_t { kClass = 4, kChange = 8, kMethod = 9 };
  Table table_{ColumnsNamed({"suspect", "role", "via", "id", "class", "count", "bytes", "share",
                             "bytes_change", "method", "file", "line"})};
  Dump& dump_;
  const HeapGraph& graph_;
  const Retention& retention_;
  const SuspectOptions& options_;
  const Suspects suspects_;
  std::vector<std::optional<int64_t>> changes_;
  std::vector<absl::flat_hash_map<TypeAndSite, Held>> contents_;
  uint64_t rank_ = 0;
};

}  // namespace

RetainedByPath::RetainedByPath(const HeapGraph& graph, const Retention& retention,
                               const BigVector<uint64_t>& paths) {
  std::vector<uint64_t> shared(graph.type_count());
  for (Node node = 1; node < graph.size(); ++node) {
    const Node above = retention.DominatorOf(node);
    if (above == kRootNode) shared[graph.TypeOf(node)] += retention.RetainedBy(node);
    if (above == kNoNode) continue;
    auto& sizes = by_path_[paths[node]];
    const uint64_t bytes = retention.RetainedBy(node);
    sizes.insert(std::ranges::upper_bound(sizes, bytes, std::greater()), bytes);
    if (sizes.size() > 100 / Suspects::kLeastPercent) sizes.pop_back();
  }
  for (uint32_t type = 0; type < shared.size(); ++type)
    shared_[std::string(graph.TypeName(type))] += shared[type];
}

absl::StatusOr<RetainedByPath> RetainedByPath::Measure(Dump& dump, const HeapGraph& graph) {
  const absl::StatusOr<BigVector<uint64_t>> paths = HashPaths(dump, graph);
  if (!paths.ok()) return paths.status();
  return RetainedByPath(graph, Retention(graph), *paths);
}

std::span<const uint64_t> RetainedByPath::At(uint64_t path) const {
  const auto found = by_path_.find(path);
  return found == by_path_.end() ? std::span<const uint64_t>() : std::span(found->second);
}

uint64_t RetainedByPath::OfShared(std::string_view class_name) const {
  const auto found = shared_.find(std::string(class_name));
  return found == shared_.end() ? 0 : found->second;
}

absl::StatusOr<Table> SuspectTable(Dump& dump, const HeapGraph& graph, const Retention& retention,
                                   const SuspectOptions& options) {
  return SuspectRows(dump, graph, retention, options).Make();
}

}  // namespace startrail
