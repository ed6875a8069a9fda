// How long the objects of each allocation site live. Time is the bytes that all threads have
// allocated, and an object dies at the last collection before the JVM reports it as freed. Memory
// grows with the objects that are in the heap at once, not with the length of the trace.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <tuple>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "tools/analyses/allocation_reader.h"
#include "tools/analyses/app_frames.h"
#include "tools/analyzer/model/collections.h"
#include "tools/analyzer/operation.h"

namespace startrail {

struct AllocationFates {
  uint64_t objects = 0;
  uint64_t bytes = 0;
  uint64_t freed = 0;
  uint64_t survivors = 0;  // lived through a collection
  double lifetimes = 0;    // the sum, over those that were freed
  uint64_t longest = 0;

  AllocationFates& operator+=(const AllocationFates& other);
};

class SiteLifetimes : public Operation {
 public:
  // Gives the number of the row for a site's objects of one class. Several may share one.
  using RowOf = std::function<uint32_t(const Program&, Site, ClassId)>;

  // With a rule, the library's objects go to the application's site that asked for them.
  SiteLifetimes(std::optional<SpaceRule> blame, RowOf row_of)
      : blame_(std::move(blame)), row_of_(std::move(row_of)) {}

  Needs needs() const override;
  void Start(const TraceView& trace) override;
  std::unique_ptr<Shard> OpenShard(ThreadId thread, const FlowDecoder& decoder) override;
  void Observe(ThreadId thread, const Record& record) override;
  bool TakesRetired() const override { return true; }
  void OnRetire(const TraceView& trace, const RetiredCode& code) override;
  void Finish(const TraceView& trace, const Profile& profile, const Coverage& coverage) override;

  const std::vector<AllocationFates>& rows() const { return rows_; }

 private:
  struct Birth {
    uint64_t time;
    uint32_t row;
    uint32_t cohort;
  };

  void OnAllocation(const Allocation& allocation);
  void OnFree(ObjectId object);
  void JudgeFreed(Collections::Survival survival);

  const std::optional<SpaceRule> blame_;
  const RowOf row_of_;
  const Program* program_ = nullptr;
  std::optional<AppFrames> app_;
  std::optional<AllocationReader> allocations_;
  std::vector<AllocationFates> rows_;
  absl::flat_hash_map<std::tuple<MethodId, uint64_t, ClassId>, uint32_t> row_numbers_;
  absl::flat_hash_map<ObjectId, Birth> living_;
  uint64_t now_ = 0;
  uint64_t last_collection_ = 0;
  Collections collections_;
  std::vector<Birth> freed_;  // since the latest pause
  uint32_t old_cohorts_ = 0;  // those that have outlived a collection
};

}  // namespace startrail
