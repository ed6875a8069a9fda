#include "tools/graph/cache_misses.h"

#include <algorithm>
#include <functional>
#include <tuple>

#include "tools/graph/graph_replay.h"
#include "tools/graph/object_table.h"

namespace startrail {
namespace {

// Where the objects lie whose allocation was not seen, far from the others.
constexpr uint64_t kOthersStart = uint64_t{1} << 56;
constexpr uint64_t kAlignment = 8;

class CacheVisitor : public GraphVisitor {
 public:
  CacheVisitor(StoredGraph& graph, const GraphReplay& replay, const CacheModel& model,
               CacheMisses& misses)
      : graph_(graph),
        program_(graph.trace().program),
        sites_(replay.sites()),
        moment_(replay.moment()),
        model_(model),
        misses_(misses),
        levels_(model.shapes) {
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
    uint64_t size = 0;
    for (const GraphField& field : graph_.fields().Of(class_id).declared) {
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
    const Group& group = groups_[node.group];
    const uint64_t step = std::max<uint64_t>(group.element_size, 1);
    uint64_t address = node.address + group.base_size + index * step;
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

  void Forget(const ForgottenCode& code) {
    absl::erase_if(group_of_, [&](const auto& entry) { return code.Has(entry.first); });
    for (const MethodSites& sites : code.methods) counts_of_site_.Clear(sites.first, sites.end);
  }

 private:
  struct Node {
    uint32_t id = 0;
    uint32_t group = 0;
    uint64_t address = 0;
    uint32_t length = 0;
    Epoch last_epoch = 0;
  };
  // What objects have in common that are laid out alike, and count in one row.
  struct Group {
    uint64_t base_size;
    uint64_t element_size;
    CacheCounts* counts;  // null unless they count by allocation
  };

  Node& NodeOf(uint32_t id) {
    return nodes_[nodes_.IndexOf(id, [this](Node& node, uint32_t /*index*/) {
      node.last_epoch = graph_.first_pass().MentionOf(node.id).epoch;
    })];
  }

  [[gnu::noinline]] CacheCounts* RowOf(uint32_t site, std::string allocated) {
    const Site at = sites_.SiteOf(site);
    if (!model_.selects(at.method)) return &unselected_;
    SourcePlace place = PlaceOf(program_, at);
    place.offset = place.line;  // so that the instructions of a line are one row
    return &misses_.rows[{std::move(place), std::move(allocated)}];
  }

  uint32_t GroupOf(uint32_t site, ClassId class_id) {
    const auto [known, added] = group_of_.try_emplace(SiteAndClass{site, class_id});
    if (!added) return known->second;
    const ObjectLayout layout = program_.Class(class_id).layout.value_or(ObjectLayout());
    const Group group{
        layout.base_size, layout.element_size,
        model_.by_allocation ? RowOf(site, StableName(program_.Class(class_id))) : nullptr};
    const auto [number, is_new] = group_numbers_.try_emplace(
        std::tuple(group.base_size, group.element_size, group.counts), groups_.size());
    if (is_new) groups_.push_back(group);
    return known->second = number->second;
  }

  uint64_t PlaceOther(uint64_t size) {
    return std::exchange(next_other_,
                         next_other_ + (size + kAlignment - 1) / kAlignment * kAlignment);
  }

  void Count(uint32_t site, const Node& node, uint64_t accesses, size_t missed) {
    if (!moment_.chosen) return;
    CacheCounts*& counts =
        model_.by_allocation ? groups_[node.group].counts : counts_of_site_[site % kGraphSiteLimit];
    if (counts == nullptr) counts = RowOf(site, "");
    counts->accesses += accesses;
    for (size_t level = 0; level < missed; ++level) ++counts->misses[level];
  }

  StoredGraph& graph_;
  const Program& program_;
  const GraphSites& sites_;
  const GraphMoment& moment_;
  const CacheModel& model_;
  CacheMisses& misses_;
  CacheLevels levels_;
  ObjectTable<Node> nodes_;
  size_t next_sweep_ = 0;
  uint64_t next_other_ = kOthersStart;
  std::vector<Group> groups_;
  absl::flat_hash_map<std::tuple<uint64_t, uint64_t, CacheCounts*>, uint32_t> group_numbers_;
  absl::flat_hash_map<SiteAndClass, uint32_t> group_of_;
  SparseArray<CacheCounts*> counts_of_site_;
  CacheCounts unselected_;
};

}  // namespace

CacheCounts& CacheCounts::operator+=(const CacheCounts& other) {
  accesses += other.accesses;
  std::ranges::transform(misses, other.misses, misses.begin(), std::plus());
  return *this;
}

CacheMisses SimulateCaches(StoredGraph& graph, const CacheModel& model) {
  GraphReplay replay(graph);
  CacheMisses misses;
  CacheVisitor visitor(graph, replay, model, misses);
  misses.status = replay.Play(visitor);
  std::erase_if(misses.rows, [](const auto& row) { return row.second.accesses == 0; });
  return misses;
}

}  // namespace startrail
