// What the sites of a graph stand for, and the fields of its classes.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "base/sparse_array.h"
#include "proto/graph/graph_words.h"
#include "proto/records/record.h"
#include "tools/analyzer/model/profile.h"

namespace startrail {

struct GraphField {
  ClassId owner = ClassId::kNone;
  std::string name;
  std::string descriptor;
  uint32_t offset = 0;  // in an instance, or for a static one in its owner's Class object
  bool is_static = false;
  bool is_weak = false;  // it keeps nothing alive
  uint32_t number = 0;   // among all fields, from 1
};

class GraphTables {
 public:
  // In the 32 bits of FieldAt.
  static constexpr uint32_t kWeak = 1U << 31;

  // Comes first.
  void Reserve() { fields_by_site_.GrowTo(kGraphSiteLimit); }
  // Ignores other records.
  void Apply(const Record& record);

  Site SiteOf(uint32_t site) const;
  // By first site.
  const std::map<uint32_t, MethodId>& methods() const { return methods_; }
  // The offset of the field that the site names, perhaps with kWeak; 0 if it is not known.
  uint32_t FieldAt(uint32_t site) const { return fields_by_site_[site % kGraphSiteLimit]; }

  // Null if there is none.
  const GraphField* InstanceField(ClassId type, uint32_t offset) const;
  const GraphField* StaticField(ClassId type, uint32_t offset) const;

  struct ClassFields {
    ClassId super = ClassId::kNone;
    std::vector<GraphField> declared;
  };
  const absl::flat_hash_map<ClassId, ClassFields>& classes() const { return classes_; }

 private:
  void AddClass(const Record& record);
  const GraphField* Declared(ClassId type, uint32_t offset, bool is_static) const;

  std::map<uint32_t, MethodId> methods_;
  SparseArray<uint32_t> fields_by_site_;
  absl::flat_hash_map<ClassId, ClassFields> classes_;
  uint32_t field_count_ = 0;
};

}  // namespace startrail
