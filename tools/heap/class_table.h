// The classes of a heap dump, by id, with their hierarchy checked.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "proto/heap_dump.h"

namespace startrail {

class ClassTable {
 public:
  static constexpr int kMaxDepth = 4096;

  // `classes` must outlive the table. Fails if superclasses form a cycle or go deeper than
  // kMaxDepth.
  static absl::StatusOr<ClassTable> Build(std::span<const HeapClass> classes);

  std::span<const HeapClass> all() const { return classes_; }
  size_t IndexOf(const HeapClass& type) const { return &type - classes_.data(); }
  // These return null if there is none.
  const HeapClass* Find(ObjectId id) const;
  const HeapClass* FindBootClass(std::string_view name) const;
  const HeapClass* SuperOf(const HeapClass& type) const { return supers_[IndexOf(type)]; }
  const InstanceField* FieldAt(const HeapClass& type, uint32_t slot) const;

 private:
  std::span<const HeapClass> classes_;
  absl::flat_hash_map<ObjectId, const HeapClass*> by_id_;
  std::vector<const HeapClass*> supers_;
};

// As in Java. Not for kObject.
std::string_view NameOf(BasicType primitive);
// Empty unless the name is that of an array class.
std::optional<BasicType> ElementType(std::string_view class_name);

}  // namespace startrail
