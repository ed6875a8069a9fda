#include "tools/heap/class_table.h"

#include <array>

#include "absl/strings/str_cat.h"

namespace startrail {
namespace {

constexpr int kFirstPrimitive = static_cast<int>(BasicType::kBoolean);
constexpr std::array<std::string_view, 8> kPrimitiveNames = {"boolean", "char",  "float", "double",
                                                             "byte",    "short", "int",   "long"};

}  // namespace

absl::StatusOr<ClassTable> ClassTable::Build(std::span<const HeapClass> classes) {
  ClassTable table;
  table.classes_ = classes;
  for (const HeapClass& type : classes) table.by_id_.emplace(type.id, &type);
  table.by_id_.erase(ObjectId::kNone);
  for (const HeapClass& type : classes) table.supers_.push_back(table.Find(type.super));
  for (const HeapClass& type : classes) {
    int depth = 0;
    for (const HeapClass* super = &type; super != nullptr; super = table.SuperOf(*super)) {
      if (++depth <= kMaxDepth) continue;
      return absl::DataLossError(absl::StrCat("the superclasses of ", type.name,
                                              " form a cycle, or are more than ", kMaxDepth));
    }
  }
  return table;
}

const HeapClass* ClassTable::Find(ObjectId id) const {
  const auto found = by_id_.find(id);
  return found == by_id_.end() ? nullptr : found->second;
}

const HeapClass* ClassTable::FindBootClass(std::string_view name) const {
  for (const HeapClass& type : classes_) {
    if (type.loader == ObjectId::kNone && type.name == name) return &type;
  }
  return nullptr;
}

const InstanceField* ClassTable::FieldAt(const HeapClass& type, uint32_t slot) const {
  for (const HeapClass* owner = &type; owner != nullptr; owner = SuperOf(*owner)) {
    for (const InstanceField& field : owner->fields) {
      if (type.first_slot + field.position == slot) return &field;
    }
  }
  return nullptr;
}

std::string_view NameOf(BasicType primitive) {
  return kPrimitiveNames.at(static_cast<size_t>(primitive) - kFirstPrimitive);
}

std::optional<BasicType> ElementType(std::string_view class_name) {
  if (!class_name.ends_with("[]")) return std::nullopt;
  class_name.remove_suffix(2);
  for (size_t i = 0; i < kPrimitiveNames.size(); ++i) {
    if (kPrimitiveNames[i] == class_name) return static_cast<BasicType>(kFirstPrimitive + i);
  }
  return BasicType::kObject;
}

}  // namespace startrail
