// Charges what the library does to the application's instruction that asked for it: the one at
// which the nearest application frame below stands.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "base/sparse_array.h"
#include "proto/flow/flow_walker.h"
#include "tools/analyses/allocation_reader.h"
#include "tools/analyses/app_frames.h"

namespace startrail {

class BlameCounter : public Operation {
 public:
  explicit BlameCounter(SpaceRule spaces) : spaces_(std::move(spaces)) {}

  Needs needs() const override;
  void Start(const TraceView& trace) override;
  std::unique_ptr<Shard> OpenShard(ThreadId thread, const FlowDecoder& decoder) override;
  bool TakesRetired() const override { return true; }
  void OnRetire(const TraceView& trace, const RetiredCode& code) override;
  void Finish(const TraceView& trace, const Profile& profile, const Coverage& coverage) override;

  // Both are for OnRetire and Finish, and have what came since the OnRetire before. A site without
  // a method has what ran with no application frame on the stack.
  // The library's bytecodes alone, as the profile has the application's.
  const std::map<Site, uint64_t>& library_bytecodes() const { return library_bytecodes_; }
  // All objects and bytes, by site and class.
  const std::map<std::pair<Site, ClassId>, Costs>& allocations() const { return allocations_; }

 private:
  class BlameShard;

  // The token that is blamed. In a segment it may also be that of a frame which was there before.
  struct Culprit {
    Token token = 0;
    bool is_app = false;  // the frame that this stands for is the application's own
    int16_t frames_down = -1;
  };
  struct Charge {
    Culprit culprit;
    ClassId class_id = ClassId::kNone;  // none for bytecodes
    uint32_t count = 0;
    uint64_t bytes = 0;
  };
  struct SegmentBlame {
    bool is_made = false;
    uint32_t resumed = 0;
    std::vector<Charge> charges;
    std::vector<Culprit> left;
  };

  void Add(Token token, const Charge& charge);
  void MoveToSites();

  const SpaceRule spaces_;
  const TraceView* trace_ = nullptr;
  std::optional<AppFrames> app_;
  std::optional<AllocationReader> reader_;
  SegmentNotes<SegmentBlame> segments_;
  SparseArray<uint64_t> bytecodes_by_token_;
  absl::flat_hash_map<std::pair<Token, ClassId>, Costs> objects_by_token_;
  std::map<std::pair<Site, ClassId>, Costs> recorded_objects_;
  std::map<Site, uint64_t> library_bytecodes_;
  std::map<std::pair<Site, ClassId>, Costs> allocations_;
};

}  // namespace startrail
