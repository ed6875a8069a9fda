// Finds when each object dies, by the Merlin algorithm: an object remembers when it was last used
// or last lost a reference, and once it is known to be dead, passes that time on to all that it
// still holds. Counts of references find most dead objects while the processor still has them at
// hand, and a sweep finds the cycles. docs/objects.md has the definition.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "tools/graph/allocation_history.h"
#include "tools/graph/first_pass.h"
#include "tools/graph/graph_change.h"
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

class DeathFinder {
 public:
  static constexpr uint32_t kNoGroup = 0;

  // If times are bytes, the last uses come from the first pass, and not among the changes.
  DeathFinder(const GraphFirstPass& first_pass, bool counts_bytes)
      : first_pass_(first_pass), counts_bytes_(counts_bytes) {}

  // These add the deaths that they find.
  void Apply(std::span<const GraphChange> changes, std::vector<Death>& deaths);
  void Finish(std::vector<Death>& deaths);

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

  void AddObject(const GraphChange& change);
  void Hold(const GraphChange& change);
  void Store(const GraphChange& change);
  void StartEpoch(Epoch epoch);
  Index IndexOf(uint32_t id) {
    return nodes_.IndexOf(id, [this](Node& node, Index index) {
      Schedule(node, index, first_pass_.MentionOf(node.id));
    });
  }
  Due& DueAfter(Epoch epoch) {
    return epoch - epoch_ < due_soon_.size() ? due_soon_[epoch % due_soon_.size()]
                                             : due_later_[epoch];
  }
  void Schedule(Node& node, Index index, LastMention mention);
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

  const GraphFirstPass& first_pass_;
  const bool counts_bytes_;
  std::vector<Death>* deaths_ = nullptr;
  ObjectTable<Node> nodes_;
  Epoch epoch_ = 0;
  // Most falls due in the next few epochs, which take turns in here.
  std::array<Due, 8> due_soon_;
  absl::flat_hash_map<Epoch, Due> due_later_;
  Epoch last_due_ = 0;
  AllocationHistory history_;
  std::vector<Index> unreferenced_;
  size_t left_by_sweep_ = 0;  // nodes
  Epoch swept_at_ = 0;
  std::vector<Mark> marks_;
  std::vector<Index> pending_;
};

}  // namespace startrail
