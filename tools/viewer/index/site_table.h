// What each site last called, saw as its receiver, and allocated. An event that differs is a miss.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "base/sparse_array.h"
#include "tools/analyzer/model/program.h"
#include "tools/viewer/index/catalog.h"
#include "tools/viewer/index/segment_counts.h"

namespace startrail::viewer {

struct SiteTarget {
  uint64_t site = 0;
  SeriesId misses = 0;  // tells which of the three
  uint64_t id = 0;
};

class SiteTable {
 public:
  struct Site {
    uint64_t packed = 0;
    Target call;
    Target receiver;
    Target object;
    ClassId allocated_id = ClassId::kNone;
    std::optional<ObjectLayout> allocated;
  };

  explicit SiteTable(const FlowTables& tables) : tables_(tables) {}

  // Call it after the tables have grown.
  void Grow() { by_token_.GrowTo(tables_.size()); }
  // Where the path ends.
  Site& Of(Token token) {
    Site*& site = by_token_[token];
    if (site == nullptr) site = &EndOf(token);
    return *site;
  }
  Site& At(uint64_t packed);
  // That of a thread's first call.
  Site& root() { return sites_[0]; }

  // Comes just before a target changes for the first time.
  void Vary(const Site& site, SeriesId misses, const Target& target);
  // The first target of each site that has had several, in the order in which they first changed.
  const std::vector<SiteTarget>& first_targets() const { return first_targets_; }
  uint64_t LastTarget(size_t index) const { return varied_[index]->id; }
  void Restore(const SiteTarget& last, Catalog& catalog);

  // Forgets the tokens, first_targets, and the sites of the methods that do not pass.
  void StartEra(absl::FunctionRef<bool(MethodId)> keeps);

 private:
  Site& EndOf(Token token);

  const FlowTables& tables_;
  SparseArray<Site*> by_token_;  // null until known
  std::deque<Site> sites_ = std::deque<Site>(1);
  absl::flat_hash_map<uint64_t, Site*> by_packed_ = {{0, &root()}};
  std::vector<SiteTarget> first_targets_;
  std::vector<const Target*> varied_;  // in the same order
};

}  // namespace startrail::viewer
