// Finds when each object dies, by the Merlin algorithm: an object remembers when it was last used
// or last lost a reference, and once it is known to be dead, passes that time on to all that it
// still holds. Counts of references find most dead objects while the processor still has them at
// hand, and a sweep finds the cycles. docs/objects.md has the definition.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "tools/graph/allocation_history.h"
#include "tools/graph/graph_replay.h"
#include "tools/graph/object_table.h"

namespace startrail {

// Times are by the finder's clock.
struct Death {
  uint32_t id = 0;
  uint32_t group = 0;
  uint64_t born = 0;
  uint64_t last_use = 0;
  uint64_t time = 0;
};

class DeathFinder : public GraphVisitor {
 public:
  static constexpr uint32_t kNoGroup = 0;

  struct Options {
    // GraphMoment::bytes or GraphMoment::event.
    uint64_t GraphMoment::*clock;
    // Is called for each object, and gives a number that comes back with its death.
    std::function<uint32_t(const GraphObject&)> group_of;
    // Deaths come long after their time, and in no order.
    std::function<void(const Death&)> on_death;
    // Is asked whether to go on, as each epoch starts.
    std::function<bool(Epoch)> goes_on = nullptr;
  };

  static absl::Status Run(StoredGraph& graph, Options options);

  void New() { history_.Add(moment_.instant, moment_.bytes); }
  void Object(const GraphObject& object);
  void Mirror(uint32_t id, ClassId class_id);
  void Unload(ClassId class_id);
  void Hold(uint32_t id, int change);
  void Use(uint32_t id) {
    if (!skips_uses()) nodes_[IndexOf(id)].last_use = now_;
  }
  void Store(const GraphStore& store);
  bool StartEpoch(Epoch epoch);

 private:
  using Index = uint32_t;
  struct Node {
    uint32_t id = 0;
    uint32_t group = kNoGroup;
    uint64_t born = 0;
    uint64_t last_use = 0;
    uint64_t last_held = 0;
    uint32_t holds = 0;  // by the JVM
    uint32_t references = 0;
    Epoch last_epoch = 0;
    uint32_t length = UINT32_MAX;
    absl::InlinedVector<Index, 6> targets = {};  // by slot
  };
  // What falls due once an epoch is over.
  struct Due {
    std::vector<std::pair<Index, Instant>> last_uses;
    std::vector<Index> last_named;
  };
  enum class Mark : uint8_t { kDead, kAlive, kTimed };

  DeathFinder(StoredGraph& graph, const GraphMoment& moment, Options options)
      : graph_(graph), moment_(moment), now_(moment.*options.clock), options_(std::move(options)) {}

  // The first pass knows the instant of each last use, which tells its bytes but not its event.
  bool skips_uses() const { return options_.clock == &GraphMoment::bytes; }
  Index IndexOf(uint32_t id) {
    return nodes_.IndexOf(id, [this](Node& node, Index index) { Schedule(node, index); });
  }
  Due& DueAfter(Epoch epoch) {
    return epoch - epoch_ < due_soon_.size() ? due_soon_[epoch % due_soon_.size()]
                                             : due_later_[epoch];
  }
  void Schedule(Node& node, Index index);
  // A trace has no stacks, so an object that will be named again stands in for what they hold.
  bool IsRoot(const Node& node) const {
    return node.id == 0 || node.holds > 0 || node.last_epoch >= epoch_;
  }
  // The object loses a reference, which held it until that time.
  void Release(Index index, uint64_t time);
  void Die(Index index);
  // Removes those that nothing holds, and in turn all that only they hold.
  void RemoveUnreferenced(const std::vector<Index>& candidates);
  void EndEpoch();
  void Sweep();
  // Gives `to` to all that are kDead and reached from there, and calls `visit` with each.
  template <typename Visit>
  void MarkFrom(Index start, Mark to, Visit visit);

  StoredGraph& graph_;
  const GraphMoment& moment_;
  const uint64_t& now_;
  Options options_;
  ObjectTable<Node> nodes_;
  absl::flat_hash_map<ClassId, uint32_t> mirrors_;
  Epoch epoch_ = 0;
  // Most falls due in the next few epochs, which take turns in here.
  std::array<Due, 8> due_soon_;
  absl::flat_hash_map<Epoch, Due> due_later_;
  Epoch last_due_ = 0;
  AllocationHistory history_;
  std::vector<Index> unreferenced_;
  size_t next_sweep_ = 0;  // at this many nodes
  std::vector<Mark> marks_;
  std::vector<Index> pending_;
};

}  // namespace startrail
