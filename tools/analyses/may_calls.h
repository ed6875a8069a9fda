// The calls that a method's bytecode allows, by class-hierarchy analysis over the loaded classes.
#pragma once

#include <map>
#include <set>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "tools/analyzer/model/hierarchy.h"
#include "tools/analyzer/operation.h"

namespace startrail {

struct MayCall {
  ClassInfo owner;  // not `known` if the class was never loaded
  MethodInfo method;
};

// Has a replay keep one of each different class that is unloaded, as MayCalls goes by names.
class DistinctClasses : public Operation {
 public:
  bool AfterChunk(const Chunk& /*chunk*/) override { return false; }
  bool TakesRetired() const override { return true; }
  void OnRetire(const TraceView& trace, const RetiredCode& code) override;
  void AddWantedClasses(const Program& program,
                        absl::flat_hash_set<ClassId>& wanted) const override;

  // Of those classes, whose tables are gone.
  const std::set<MethodId>& traced() const { return traced_; }

 private:
  // Classes with equal bytes share their file.
  absl::flat_hash_map<std::tuple<std::string, const ClassFile*, bool>, ClassId> kept_;
  std::set<MethodId> traced_;
};

class MayCalls {
 public:
  MayCalls(const Program& program, const DistinctClasses& retired);

  const std::set<MethodId>& traced() const { return traced_; }
  // The targets of each call. Calls that name the same method share one list, which has a method
  // once however many loaders define it. Leaves out invokedynamic, and targets that are loaded but
  // not traced.
  std::vector<const std::vector<MayCall>*> From(MethodId caller);

 private:
  std::vector<MayCall> Targets(Site site, const MemberRef& callee, bool is_virtual) const;
  std::span<const ClassId> Named(std::string_view internal_name) const;
  std::vector<ClassId> ConcreteSubtypes(std::string_view internal_name) const;
  MethodId Inherited(const MemberRef& callee) const;

  const Program& program_;
  const Hierarchy hierarchy_;
  std::set<MethodId> traced_;
  absl::flat_hash_map<std::string, std::vector<ClassId>> by_name_;
  absl::flat_hash_map<std::string, std::set<std::string>> direct_subtypes_;  // all by name
  std::map<std::tuple<std::string_view, std::string_view, std::string_view, bool>,
           std::vector<MayCall>>
      targets_;
};

}  // namespace startrail
