// What the sites of a graph stand for at one point of its replay. Those of a retired class may
// later be another method's.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "absl/container/btree_map.h"
#include "absl/container/flat_hash_set.h"
#include "base/sparse_array.h"
#include "proto/graph/graph_words.h"
#include "tools/analyzer/model/profile.h"

namespace startrail {

struct MethodSites {
  uint32_t first = 0;
  uint32_t end = 0;
  MethodId method = MethodId::kNone;
  ClassId owner = ClassId::kNone;
  uint64_t first_number = 0;  // see GraphSites::NumberOf
};

using SiteAndClass = std::pair<uint32_t, ClassId>;

// No later event names these classes, and these sites stand for nothing now.
struct ForgottenCode {
  absl::flat_hash_set<ClassId> classes;
  std::vector<MethodSites> methods = {};  // by first site

  bool Has(uint32_t site) const;
  bool Has(SiteAndClass either) const {
    return classes.contains(either.second) || Has(either.first);
  }
};

class GraphSites {
 public:
  // In the 32 bits of FieldAt.
  static constexpr uint32_t kWeak = 1U << 31;

  GraphSites() { fields_.GrowTo(kGraphSiteLimit); }

  // Null if the site is in no method.
  const MethodSites* Find(uint32_t site) const;
  Site SiteOf(uint32_t site) const;
  // A number that no other site of the whole run has.
  uint64_t NumberOf(uint32_t site) const;
  // The offset of the field that the site names, perhaps with kWeak; 0 if it is not known.
  uint32_t FieldAt(uint32_t site) const { return fields_[site % kGraphSiteLimit]; }
  size_t methods() const { return methods_.size(); }

  // The methods that have any of those sites.
  std::vector<MethodSites> Overlapping(const MethodSites& sites) const;
  std::vector<MethodSites> Of(const absl::flat_hash_set<ClassId>& classes) const;
  // None may overlap it.
  void Add(MethodSites sites);
  void SetField(uint32_t site, uint32_t field) { fields_[site % kGraphSiteLimit] = field; }
  void Remove(const MethodSites& sites);

 private:
  absl::btree_map<uint32_t, MethodSites> methods_;  // by end
  SparseArray<uint32_t> fields_;
  uint64_t next_number_ = kFirstCodeSite;
};

}  // namespace startrail
