#include "tools/graph/gc_events.h"

#include <array>
#include <queue>
#include <utility>

#include "tools/graph/deaths.h"

namespace startrail {
namespace {

class EventWriter : public GraphVisitor {
 public:
  EventWriter(StoredGraph& graph, const GraphReplay& replay, IdArray<uint64_t>& deaths,
              bool with_calls, const std::function<bool(const GcEvent&)>& take)
      : fields_(graph.fields()),
        sites_(replay.sites()),
        moment_(replay.moment()),
        deaths_(deaths),
        with_calls_(with_calls),
        take_(take) {}

  void Object(const GraphObject& object) {
    constexpr std::array kKinds = {GcEvent::kInstance, GcEvent::kArray, GcEvent::kMadeByJvm,
                                   GcEvent::kExisting};
    if (object.id == 0) return;
    KnownSite& site = Know(object.site);
    Give({.kind = kKinds[object.origin],
          .object = object.id,
          .class_id = object.class_id,
          .size = object.size,
          .length = object.length,
          .place = site.place,
          .site = site.number,
          .first_at_site = !std::exchange(site.has_allocated, true)});
    const Index index = IndexOf(object.id);
    nodes_[index].class_id = object.class_id;
    nodes_[index].size = object.size;
    if (const uint64_t death = deaths_.Get(object.id); death != 0) dying_.emplace(death, index);
    for (const GraphStore& store : std::exchange(early_, {})) Store(store);
  }

  void Mirror(uint32_t id, ClassId class_id) { nodes_[IndexOf(id)].mirrors = class_id; }

  void Forget(const ForgottenCode& code) {
    absl::erase_if(known_sites_, [&](const auto& entry) { return code.Has(entry.first); });
  }

  void Store(const GraphStore& store) {
    if (store.is_weak || store.holder == 0) return;
    GiveDeaths(moment_.event);
    const bool knows_target =
        store.target == 0 || nodes_[IndexOf(store.target)].class_id != ClassId::kNone;
    Node& holder = nodes_[IndexOf(store.holder)];
    // Another thread is about to announce one of them.
    if (!knows_target || holder.class_id == ClassId::kNone) return early_.push_back(store);
    const GraphField* field = nullptr;
    if (!store.is_element) {
      field = fields_.InstanceField(holder.class_id, store.place);
      if (field == nullptr)
        field = fields_.Declared(holder.mirrors, store.place, /*is_static=*/true);
      if (field == nullptr) return;
    } else if (store.place > holder.size) {
      return;
    }
    if (store.slot() >= holder.targets.size()) holder.targets.resize(store.slot() + 1);
    const uint32_t old = std::exchange(holder.targets[store.slot()], store.target);
    if (old == store.target && !store.is_write) return;
    Give({.kind = GcEvent::kUpdate,
          .object = field != nullptr && field->is_static ? 0 : store.holder,
          .field = field != nullptr ? field->number : store.place,
          .old_target = old,
          .target = store.target});
  }

  void Enter(uint32_t site, uint32_t receiver) {
    if (with_calls_) Give({.kind = GcEvent::kEntry, .object = receiver, .place = Know(site).place});
  }

  // The receiver is as at the entry, and may be dead by now.
  void Exit(uint32_t site, uint32_t receiver, uint32_t exception) {
    if (!with_calls_) return;
    Give({.kind = exception == 0 ? GcEvent::kExit : GcEvent::kExitByException,
          .object = receiver,
          .place = Know(site).place,
          .target = exception});
  }

  bool StartEpoch(Epoch epoch) {
    deaths_.Release(epoch);
    return wanted_;
  }

  // Those of the events before that one.
  void GiveDeaths(uint64_t event) {
    for (; !dying_.empty() && dying_.top().first < event; dying_.pop()) {
      const Node& node = nodes_[dying_.top().second];
      if (node.id == 0) continue;
      wanted_ = wanted_ && take_({GcEvent::kDeath, thread_, node.id, node.class_id, node.size});
      nodes_.Remove(dying_.top().second);
    }
  }

 private:
  using Index = uint32_t;
  struct Node {
    uint32_t id = 0;
    ClassId class_id = ClassId::kNone;
    ClassId mirrors = ClassId::kNone;
    uint64_t size = 0;
    absl::InlinedVector<uint32_t, 6> targets = {};  // ids, by slot
  };
  using Dying = std::pair<uint64_t, Index>;
  struct KnownSite {
    Site place;
    uint64_t number = 0;
    bool has_allocated = false;
  };

  KnownSite& Know(uint32_t site) {
    const auto [known, added] = known_sites_.try_emplace(site);
    if (added) known->second = {sites_.SiteOf(site), sites_.NumberOf(site)};
    return known->second;
  }

  Index IndexOf(uint32_t id) {
    return nodes_.IndexOf(id, [](Node& /*node*/, uint32_t /*index*/) {});
  }

  void Give(GcEvent event) {
    GiveDeaths(moment_.event);
    event.thread = thread_ = moment_.thread;
    wanted_ = wanted_ && take_(event);
  }

  GraphFields& fields_;
  const GraphSites& sites_;
  const GraphMoment& moment_;
  IdArray<uint64_t>& deaths_;
  const bool with_calls_;
  const std::function<bool(const GcEvent&)>& take_;
  bool wanted_ = true;
  ThreadId thread_ = ThreadId::kNone;  // of the latest event
  ObjectTable<Node> nodes_;
  std::priority_queue<Dying, std::vector<Dying>, std::greater<>> dying_;
  std::vector<GraphStore> early_;
  absl::flat_hash_map<uint32_t, KnownSite> known_sites_;
};

}  // namespace

absl::Status GcEvents::ForEach(bool with_calls, const std::function<bool(const GcEvent&)>& take) {
  if (graph_.trace().part != nullptr)
    return absl::InvalidArgumentError("a collector needs the whole run, so no part can be chosen");
  if (!found_) {
    found_ = ForEachDeath(
        graph_, {.clock = &GraphMoment::event,
                 .on_death = [&](const Death& death) { deaths_.Set(death.id, death.time); },
                 .goes_on =
                     [&](Epoch epoch) {
                       deaths_.Release(epoch);
                       return deaths_.status().ok();
                     }});
    found_->Update(deaths_.status());
  }
  if (!found_->ok()) return *found_;
  GraphReplay replay(graph_);
  EventWriter writer(graph_, replay, deaths_, with_calls, take);
  absl::Status status = replay.Play(writer);
  writer.GiveDeaths(UINT64_MAX);
  return status;
}

}  // namespace startrail
