#include "tools/heap/suspects.h"

#include <algorithm>
#include <map>
#include <utility>

#include "absl/container/flat_hash_map.h"

namespace startrail {

// Goes down the dominator tree for as long as the memory stays in large pieces.
class Suspects::Search {
 public:
  Search(const HeapGraph& graph, const Retention& retention)
      : graph_(graph),
        retention_(retention),
        least_(std::max<uint64_t>(retention.RetainedBy(kRootNode) * kLeastPercent / 100, 1)),
        first_child_(graph.size(), kNoNode),
        next_sibling_(graph.size(), kNoNode) {
    for (Node node = graph.size(); node-- > 1;) {
      const Node parent = retention.DominatorOf(node);
      if (parent == kNoNode) continue;
      // The largest child stays in front.
      Node& first = first_child_[parent];
      const bool leads = first == kNoNode || BytesOf(node) >= BytesOf(first);
      next_sibling_[node] = std::exchange(leads ? first : next_sibling_[first], node);
    }
  }

  std::vector<Suspect> Run() {
    for (std::vector<Node> holders = {kRootNode}; !holders.empty();) {
      const Node holder = holders.back();
      holders.pop_back();
      if (holder != kRootNode && StartsRecursion(holder)) {
        found_.push_back({.holder = holder, .bytes = BytesOf(holder)});
        continue;
      }
      const std::vector<Node> apart = Examine(holder);
      holders.insert(holders.end(), apart.begin(), apart.end());
    }
    return std::move(found_);
  }

 private:
  // So many objects of one class, side by side or one below the other, are a collection.
  static constexpr uint64_t kManySiblings = 8;
  static constexpr int kManyLinks = 4;
  static constexpr int kLongestLook = 32;

  uint64_t BytesOf(Node node) const { return retention_.RetainedBy(node); }
  bool IsArray(Node node) const {
    return node != kRootNode && graph_.TypeName(graph_.TypeOf(node)).ends_with("[]");
  }

  // A list or a tree is one suspect, though each link of it holds nearly as much as the last.
  bool StartsRecursion(Node head) const {
    if (IsArray(head) || graph_.AsClass(head) != nullptr) return false;
    int links = 0;
    Node node = head;
    for (int step = 0; step < kLongestLook && node != kNoNode; ++step, node = first_child_[node])
      links += static_cast<int>(graph_.TypeOf(node) == graph_.TypeOf(head));
    return links >= kManyLinks;
  }

  // Adds the suspects that this is the holder of, and gives its children that stand apart.
  std::vector<Node> Examine(Node holder) {
    std::map<uint32_t, GroupTotals> by_type;
    for (Node child = first_child_[holder]; child != kNoNode; child = next_sibling_[child]) {
      GroupTotals& totals = by_type[graph_.TypeOf(child)];
      ++totals.count;
      totals.retained += BytesOf(child);
    }
    Suspect rest{.holder = holder, .bytes = BytesOf(holder)};
    for (Node child = first_child_[holder]; child != kNoNode; child = next_sibling_[child]) {
      if (BytesOf(child) < least_) continue;
      const GroupTotals& alike = by_type[graph_.TypeOf(child)];
      const bool is_element = holder != kRootNode && graph_.AsClass(child) == nullptr &&
                              (IsArray(holder) || alike.count >= kManySiblings);
      if (!is_element || 2 * BytesOf(child) > alike.retained) rest.apart.push_back(child);
    }
    for (const Node child : rest.apart) {
      rest.bytes -= BytesOf(child);
      by_type[graph_.TypeOf(child)].retained -= BytesOf(child);
    }
    if (holder == kRootNode) {
      for (const auto& [type, totals] : by_type) {
        // Together, the JDK's classes are large in any small heap.
        if (totals.retained >= least_ && graph_.TypeName(type) != "java.lang.Class")
          found_.push_back({.member_type = type, .bytes = totals.retained});
      }
    } else if (rest.bytes >= least_) {
      const auto most =
          std::ranges::max_element(by_type, {}, [](const auto& of) { return of.second.retained; });
      if (most != by_type.end() && most->second.retained > graph_.BytesOf(holder))
        rest.member_type = most->first;
      found_.push_back(rest);
    }
    return std::move(rest.apart);
  }

  const HeapGraph& graph_;
  const Retention& retention_;
  const uint64_t least_;
  BigVector<Node> first_child_;
  BigVector<Node> next_sibling_;
  std::vector<Suspect> found_;
};

Suspects::Suspects(const HeapGraph& graph, const Retention& retention)
    : graph_(graph), retention_(retention), all_(Search(graph, retention).Run()) {
  std::ranges::stable_sort(all_, std::greater(), &Suspect::bytes);
  AssignObjects();
}

void Suspects::AssignObjects() {
  constexpr uint8_t kUnknown = kNone - 1;
  const uint64_t least = retention_.RetainedBy(kRootNode) * kLeastPercent / 100;
  of_.assign(graph_.size(), kUnknown);
  of_[kRootNode] = kNone;
  absl::flat_hash_map<uint32_t, uint8_t> groups;  // by type
  for (const Suspect& suspect : all_) {
    for (const Node node : suspect.apart) of_[node] = kNone;
  }
  for (size_t i = 0; i < all_.size(); ++i)
    (all_[i].holder == kRootNode ? groups[all_[i].member_type] : of_[all_[i].holder]) = i;
  std::vector<Node> chain;
  for (Node start = 1; start < graph_.size(); ++start) {
    Node node = start;
    for (; of_[node] == kUnknown; node = retention_.DominatorOf(node)) {
      const Node above = retention_.DominatorOf(node);
      if (above == kRootNode || above == kNoNode) {
        const auto group = groups.find(graph_.TypeOf(node));
        const bool counts =
            above == kRootNode && group != groups.end() && retention_.RetainedBy(node) < least;
        of_[node] = counts ? group->second : kNone;
        break;
      }
      chain.push_back(node);
    }
    for (const Node below : chain) of_[below] = of_[node];
    chain.clear();
  }
}

bool Suspects::IsMember(size_t suspect, Node node) const {
  const Suspect& of = all_[suspect];
  if (of.member_type == kNoNode) return node == of.holder;
  return of_[node] == suspect && graph_.TypeOf(node) == of.member_type &&
         retention_.DominatorOf(node) == of.holder;
}

}  // namespace startrail
