#include "tools/graph/cache_misses.h"

#include <algorithm>
#include <functional>

#include "tools/graph/graph_replay.h"
#include "tools/graph/object_table.h"

namespace startrail {
namespace {

// Where the objects lie whose allocation was not seen, far from the others.
constexpr uint64_t kOthersStart = uint64_t{1} << 56;
constexpr uint64_t kAlignment = 8;

class CacheVisitor : public GraphVisitor {
 public:
  CacheVisitor(StoredGraph& graph, const GraphMoment& moment, const std::vector<CacheShape>& shapes)
      : graph_(graph), program_(graph.trace().program), moment_(moment), levels_(shapes) {
    counts_of_site_.GrowTo(kGraphSiteLimit);
    GroupOf(0, ClassId::kNone);
  }

  void Object(const GraphObject& object) {
    if (object.id == 0) return;
    const uint32_t group = GroupOf(object.was_allocated() ? object.site : 0, object.class_id);
    Node& node = NodeOf(object.id);
    node.address = object.was_allocated() ? object.born - object.size : PlaceOther(object.size);
    node.group = group;
    node.length = object.length;
  }

  // Its static fields lie past those that every Class object has.
  void Mirror(uint32_t id, ClassId class_id) {
    const auto& classes = graph_.tables().classes();
    const auto fields = classes.find(class_id);
    if (fields == classes.end()) return;
    uint64_t size = 0;
    for (const GraphField& field : fields->second.declared) {
      if (field.is_static) size = std::max<uint64_t>(size, field.offset + kAlignment);
    }
    if (size != 0) NodeOf(id).address = PlaceOther(size);
  }

  void AccessAt(uint32_t site, uint32_t id, uint32_t offset) {
    const Node& node = NodeOf(id);
    Count(site, node, 1, levels_.Access(node.address + offset));
  }

  void AccessElements(uint32_t site, uint32_t id, uint32_t index, uint32_t count) {
    const Node& node = NodeOf(id);
    const ObjectLayout& layout = groups_[node.group].layout;
    const uint64_t step = std::max<uint64_t>(layout.element_size, 1);
    uint64_t address = node.address + layout.base_size + index * step;
    if (count == 1) return Count(site, node, 1, levels_.Access(address));
    // Only the first of those in one line can miss.
    const uint64_t line = levels_.shortest_line();
    for (uint64_t left = std::min(count, node.length); left > 0;) {
      const uint64_t in_line = std::min(left, (line - address % line + step - 1) / step);
      Count(site, node, in_line, levels_.Access(address));
      address += in_line * step;
      left -= in_line;
    }
  }

  bool StartEpoch(Epoch epoch) {
    graph_.first_pass().ReleaseMemory(epoch);
    if (nodes_.size() < next_sweep_) return true;
    for (uint32_t index = nodes_.end(); index-- > 1;) {
      if (nodes_[index].id != 0 && nodes_[index].last_epoch < epoch) nodes_.Remove(index);
    }
    next_sweep_ = nodes_.size() + nodes_.end() / 3;
    return true;
  }

  void AddTo(CacheMisses& misses) const {
    const GraphTables& tables = graph_.tables();
    for (const auto& [site, counts] : sites_) misses.by_access[tables.SiteOf(site)] += counts;
    for (const Group& group : groups_) {
      if (group.counts.accesses != 0)
        misses.by_allocation[{tables.SiteOf(group.site), group.class_id}] += group.counts;
    }
  }

 private:
  struct Node {
    uint32_t id = 0;
    uint32_t group = 0;
    uint64_t address = 0;
    uint32_t length = 0;
    Epoch last_epoch = 0;
  };
  struct Group {
    uint32_t site;
    ClassId class_id;
    ObjectLayout layout;
    CacheCounts counts = {};
  };

  Node& NodeOf(uint32_t id) {
    return nodes_[nodes_.IndexOf(id, [this](Node& node, uint32_t /*index*/) {
      node.last_epoch = graph_.first_pass().MentionOf(node.id).epoch;
    })];
  }

  uint32_t GroupOf(uint32_t site, ClassId class_id) {
    const auto [known, added] =
        group_numbers_.try_emplace(std::pair(site, class_id), groups_.size());
    if (added)
      groups_.push_back({site, class_id, program_.Class(class_id).layout.value_or(ObjectLayout())});
    return known->second;
  }

  uint64_t PlaceOther(uint64_t size) {
    return std::exchange(next_other_,
                         next_other_ + (size + kAlignment - 1) / kAlignment * kAlignment);
  }

  void Count(uint32_t site, const Node& node, uint64_t accesses, size_t missed) {
    if (!moment_.chosen) return;
    uint32_t& number = counts_of_site_[site % kGraphSiteLimit];
    if (number == 0) {
      sites_.emplace_back(site, CacheCounts());
      number = sites_.size();
    }
    for (CacheCounts* counts : {&sites_[number - 1].second, &groups_[node.group].counts}) {
      counts->accesses += accesses;
      for (size_t level = 0; level < missed; ++level) ++counts->misses[level];
    }
  }

  StoredGraph& graph_;
  const Program& program_;
  const GraphMoment& moment_;
  CacheLevels levels_;
  ObjectTable<Node> nodes_;
  size_t next_sweep_ = 0;
  uint64_t next_other_ = kOthersStart;
  std::vector<Group> groups_;
  absl::flat_hash_map<std::pair<uint32_t, ClassId>, uint32_t> group_numbers_;
  std::vector<std::pair<uint32_t, CacheCounts>> sites_;
  SparseArray<uint32_t> counts_of_site_;  // their place in sites_, from 1
};

}  // namespace

CacheCounts& CacheCounts::operator+=(const CacheCounts& other) {
  accesses += other.accesses;
  std::ranges::transform(misses, other.misses, misses.begin(), std::plus());
  return *this;
}

CacheMisses SimulateCaches(StoredGraph& graph, const std::vector<CacheShape>& shapes) {
  GraphReplay replay(graph);
  CacheVisitor visitor(graph, replay.moment(), shapes);
  CacheMisses misses;
  misses.status = replay.Play(visitor);
  visitor.AddTo(misses);
  return misses;
}

}  // namespace startrail
