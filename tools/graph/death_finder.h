// Finds when each object dies, by the Merlin algorithm: an object remembers when it was last used
// or last lost a reference, and once it is known to be dead, passes that time on to all that it
// still holds. docs/objects.md has the definition.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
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
    // Is asked now and then whether to go on.
    std::function<bool()> goes_on = nullptr;
  };

  static absl::Status Run(StoredGraph& graph, Options options);

  void Object(const GraphObject& object);
  void Mirror(uint32_t id, ClassId class_id);
  void Unload(ClassId class_id);
  void Hold(uint32_t id, int change);
  void Use(uint32_t id) { nodes_[IndexOf(id)].last_use = now_; }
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
    Epoch last_epoch = 0;
    uint32_t length = UINT32_MAX;
    absl::InlinedVector<Index, 6> targets = {};  // by slot
  };
  enum class Mark : uint8_t { kDead, kAlive, kTimed };

  DeathFinder(StoredGraph& graph, const GraphMoment& moment, Options options)
      : graph_(graph), now_(moment.*options.clock), options_(std::move(options)) {}

  Index IndexOf(uint32_t id) {
    return nodes_.IndexOf(id,
                          [this](Node& node) { node.last_epoch = graph_.LastEpochOf(node.id); });
  }
  // An object is alive if a root reaches it, or one that is still named in that epoch or later.
  void Sweep(uint32_t epoch);
  // Gives `to` to all that are kDead and reached from there, and calls `visit` with each.
  template <typename Visit>
  void MarkFrom(Index start, Mark to, Visit visit);

  StoredGraph& graph_;
  const uint64_t& now_;
  Options options_;
  ObjectTable<Node> nodes_;
  absl::flat_hash_map<ClassId, uint32_t> mirrors_;
  size_t next_sweep_ = 0;  // at this many nodes
  std::vector<Mark> marks_;
  std::vector<Index> pending_;
};

}  // namespace startrail
