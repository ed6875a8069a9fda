// The table of `startrail heap --suspects`.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "absl/status/statusor.h"
#include "tools/heap/allocation_sites.h"
#include "tools/heap/dump.h"
#include "tools/heap/retention.h"
#include "tools/table/table.h"

namespace startrail {

// What a dump's objects retain, in terms that hold for another dump of the same program too.
class RetainedByPath {
 public:
  static absl::StatusOr<RetainedByPath> Measure(Dump& dump, const HeapGraph& graph);
  // `paths` is from HashPaths.
  RetainedByPath(const HeapGraph& graph, const Retention& retention,
                 const BigVector<uint64_t>& paths);

  // Of the objects with that hash of HashPaths, the largest first. It has no more than can be
  // suspects at once.
  std::span<const uint64_t> At(uint64_t path) const;
  // Of the instances that no one object holds.
  uint64_t OfShared(std::string_view class_name) const;

 private:
  absl::flat_hash_map<uint64_t, absl::InlinedVector<uint64_t, 1>> by_path_;
  absl::flat_hash_map<std::string, uint64_t> shared_;
};

struct SuspectOptions {
  static constexpr uint64_t kDefaultMost = 3;

  AllocationSites* sites = nullptr;         // with lines
  const RetainedByPath* earlier = nullptr;  // puts those first that grew most
  uint64_t most = kDefaultMost;
};

absl::StatusOr<Table> SuspectTable(Dump& dump, const HeapGraph& graph, const Retention& retention,
                                   const SuspectOptions& options);

}  // namespace startrail
