#include "tools/graph/deaths.h"

#include <deque>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "base/serial_worker.h"

namespace startrail {
namespace {

constexpr size_t kBatchChanges = 16384;
// Enough for the replay to go on through much of a sweep.
constexpr size_t kBatchesOfLead = 16;

class ChangeWriter : public GraphVisitor {
 public:
  ChangeWriter(StoredGraph& graph, const GraphReplay& replay, const DeathObserver& observer)
      : first_pass_(graph.first_pass()),
        sites_(replay.sites()),
        moment_(replay.moment()),
        now_(moment_.*observer.clock),
        observer_(observer),
        counts_bytes_(observer.clock == &GraphMoment::bytes),
        finder_(first_pass_, counts_bytes_) {}

  void New() {
    if (counts_bytes_ && std::exchange(bytes_, now_) != now_)
      Add({.kind = GraphChange::kBytes, .since = moment_.instant});
  }

  void Object(const GraphObject& object) {
    New();
    const uint32_t group = GroupOf(object);
    if (group != DeathFinder::kNoGroup) observer_.on_birth(object, group);
    const uint64_t born = counts_bytes_ ? object.born : now_;
    if (object.id == 0) return observer_.on_death({0, group, born, born, born});
    // The finder could look it up, but it is the busier thread, and this may wait for the disk.
    const LastMention mention = first_pass_.MentionOf(object.id);
    Add({.kind = GraphChange::kMention,
         .id = object.id,
         .place = mention.epoch,
         .since = mention.use});
    const bool existed = object.origin == GraphObject::kExisting;
    Add({existed ? GraphChange::kExisting : GraphChange::kObject, object.id, group, object.length,
         0, born});
  }

  void Mirror(uint32_t id, ClassId class_id) {
    if (mirrors_.try_emplace(class_id, id).second) Hold(id, 1);
  }
  void Unload(ClassId class_id) {
    if (const auto mirror = mirrors_.extract(class_id)) Hold(mirror.mapped(), -1);
  }
  void Forget(const ForgottenCode& code) {
    absl::erase_if(groups_, [&](const auto& entry) { return code.Has(entry.first); });
  }
  void Hold(uint32_t id, int change) {
    Add({change > 0 ? GraphChange::kHold : GraphChange::kRelease, id});
  }
  // The first pass knows the instant of each last use, which tells its bytes but not its event.
  void Use(uint32_t id) {
    if (!counts_bytes_) Add({GraphChange::kUse, id});
  }
  void Store(const GraphStore& store) {
    Add({store.is_weak      ? GraphChange::kWeakField
         : store.is_element ? GraphChange::kElement
                            : GraphChange::kField,
         store.holder, store.target, store.slot()});
  }
  bool StartEpoch(Epoch epoch) {
    first_pass_.ReleaseMemory(epoch);
    Add({.kind = GraphChange::kEpoch, .since = epoch});
    return !observer_.goes_on || observer_.goes_on(epoch);
  }

  void Finish() {
    StartBatch();
    Batch& last = started_.emplace_back();
    worker_.Add([this, &last] { finder_.Finish(last.deaths); });
    TakeBatches(0);
  }

 private:
  struct Batch {
    std::vector<GraphChange> changes;
    std::vector<Death> deaths;
  };

  uint32_t GroupOf(const GraphObject& object) {
    if (!object.was_allocated() || !object.chosen || !observer_.group_of)
      return DeathFinder::kNoGroup;
    const auto [known, added] = groups_.try_emplace(SiteAndClass{object.site, object.class_id});
    if (added) known->second = observer_.group_of(sites_.SiteOf(object.site), object.class_id);
    return known->second;
  }

  void Add(GraphChange change) {
    change.time = now_;
    changes_[count_] = change;
    if (++count_ == kBatchChanges) StartBatch();
  }

  [[gnu::noinline]] void StartBatch() {
    changes_.resize(std::exchange(count_, 0));
    Batch& batch = started_.emplace_back(Batch{std::move(changes_), {}});
    worker_.Add([this, &batch] { finder_.Apply(batch.changes, batch.deaths); });
    changes_ = TakeBatches(kBatchesOfLead);
    changes_.resize(kBatchChanges);
  }

  // Gives the room of the last one that it has taken.
  std::vector<GraphChange> TakeBatches(size_t left) {
    std::vector<GraphChange> room;
    for (; started_.size() > left; started_.pop_front()) {
      worker_.Wait(started_.size() - 1);
      for (const Death& death : started_.front().deaths) observer_.on_death(death);
      room = std::move(started_.front().changes);
    }
    return room;
  }

  GraphFirstPass& first_pass_;
  const GraphSites& sites_;
  const GraphMoment& moment_;
  const uint64_t& now_;
  const DeathObserver& observer_;
  const bool counts_bytes_;
  uint64_t bytes_ = 0;  // as last told
  absl::flat_hash_map<ClassId, uint32_t> mirrors_;
  absl::flat_hash_map<SiteAndClass, uint32_t> groups_;
  std::vector<GraphChange> changes_ = std::vector<GraphChange>(kBatchChanges);
  size_t count_ = 0;
  std::deque<Batch> started_;
  alignas(64) DeathFinder finder_;  // the worker's
  SerialWorker worker_;             // last, so that it stops first
};

}  // namespace

absl::Status ForEachDeath(StoredGraph& graph, const DeathObserver& observer) {
  GraphReplay replay(graph);
  ChangeWriter writer(graph, replay, observer);
  absl::Status status = replay.Play(writer);
  writer.Finish();
  return status;
}

}  // namespace startrail
