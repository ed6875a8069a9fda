#include "tools/analyses/may_calls.h"

#include <algorithm>
#include <iterator>

#include "absl/container/flat_hash_set.h"
#include "classfile/names.h"
#include "tools/analyses/labels.h"

namespace startrail {
namespace {

constexpr uint16_t kAbstractOrInterface = kAccAbstract | kAccInterface;

// A guess, as the trace says so only of classes that were loaded.
bool IsInJdk(std::string_view name) {
  return name.starts_with("java.") || name.starts_with("javax.") || name.starts_with("jdk.") ||
         name.starts_with("sun.") || name.starts_with("com.sun.");
}

}  // namespace

void DistinctClasses::OnRetire(const TraceView& trace, const RetiredCode& code) {
  const Program& program = trace.program;
  for (const ClassId id : code.classes) {
    const ClassInfo& info = program.Class(id);
    kept_.try_emplace({info.name, program.FileOf(id), info.library}, id);
  }
  for (const MethodId id : TracedMethods(program)) {
    if (code.methods.contains(id)) traced_.insert(id);
  }
  std::erase_if(traced_, [&](MethodId id) { return !program.methods().contains(id); });
}

void DistinctClasses::AddWantedClasses(const Program& /*program*/,
                                       absl::flat_hash_set<ClassId>& wanted) const {
  for (const auto& [key, id] : kept_) wanted.insert(id);
}

MayCalls::MayCalls(const Program& program, const DistinctClasses& retired)
    : program_(program), hierarchy_(program), traced_(TracedMethods(program)) {
  std::ranges::copy_if(retired.traced(), std::inserter(traced_, traced_.end()),
                       [&](MethodId id) { return program.methods().contains(id); });
  for (const auto& [id, info] : program.classes()) {
    by_name_[info.name].push_back(id);
    const ClassFile* file = program.FileOf(id);
    if (file == nullptr) continue;
    direct_subtypes_[JavaName(file->pool.ClassName(file->super_class))].insert(info.name);
    for (const uint16_t name : file->interfaces) {
      direct_subtypes_[JavaName(file->pool.ClassName(name))].insert(info.name);
    }
  }
}

std::vector<const std::vector<MayCall>*> MayCalls::From(MethodId caller) {
  std::vector<const std::vector<MayCall>*> calls;
  const MethodCode* code = program_.CodeOf(caller);
  if (code == nullptr) return calls;
  for (const Instruction& call : code->instructions) {
    if (call.kind() != OpcodeKind::kInvoke || call.opcode == Opcode::kInvokedynamic) continue;
    const MemberRef callee = code->file->pool.Member(call.index);
    const bool is_virtual =
        call.opcode == Opcode::kInvokevirtual || call.opcode == Opcode::kInvokeinterface;
    const auto [targets, added] =
        targets_.try_emplace({callee.owner, callee.name, callee.descriptor, is_virtual});
    if (added) targets->second = Targets({caller, call.offset}, callee, is_virtual);
    calls.push_back(&targets->second);
  }
  return calls;
}

std::vector<MayCall> MayCalls::Targets(Site site, const MemberRef& callee, bool is_virtual) const {
  if (callee.owner.starts_with('[')) return {};
  if (Named(callee.owner).empty()) {
    MayCall unloaded;
    unloaded.owner.name = JavaName(callee.owner);
    unloaded.owner.library = IsInJdk(unloaded.owner.name);
    unloaded.method.name = ToUtf8(callee.name);
    unloaded.method.descriptor = ToUtf8(callee.descriptor);
    return {unloaded};
  }
  std::set<MethodId> methods;
  if (is_virtual) {
    for (const ClassId receiver : ConcreteSubtypes(callee.owner)) {
      const auto target = hierarchy_.Declared(hierarchy_.Target(site, receiver), callee);
      if (target) methods.insert(target->method);
    }
  } else {
    methods.insert(Inherited(callee));
  }
  std::vector<MayCall> targets;
  std::set<std::pair<std::string, bool>> owners;
  for (const MethodId id : methods) {
    const ClassInfo& owner = program_.ClassOf(id);
    if (traced_.contains(id) && owners.emplace(StableName(owner), owner.library).second) {
      targets.push_back({owner, program_.Method(id)});
    }
  }
  return targets;
}

std::span<const ClassId> MayCalls::Named(std::string_view internal_name) const {
  const auto found = by_name_.find(JavaName(internal_name));
  return found == by_name_.end() ? std::span<const ClassId>() : found->second;
}

std::vector<ClassId> MayCalls::ConcreteSubtypes(std::string_view internal_name) const {
  std::vector<ClassId> concrete;
  std::vector<std::string> pending = {JavaName(internal_name)};
  absl::flat_hash_set<std::string> seen;
  while (!pending.empty()) {
    const std::string name = std::move(pending.back());
    pending.pop_back();
    if (!seen.insert(name).second) continue;
    for (const ClassId id : by_name_.at(name)) {
      const ClassFile* file = program_.FileOf(id);
      if (file != nullptr && (file->access_flags & kAbstractOrInterface) == 0)
        concrete.push_back(id);
    }
    const auto below = direct_subtypes_.find(name);
    if (below == direct_subtypes_.end()) continue;
    pending.insert(pending.end(), below->second.begin(), below->second.end());
  }
  return concrete;
}

MethodId MayCalls::Inherited(const MemberRef& callee) const {
  absl::flat_hash_set<ClassId> seen;
  for (std::span<const ClassId> owners = Named(callee.owner);
       !owners.empty() && seen.insert(owners[0]).second;) {
    if (const auto own = hierarchy_.Declared(owners[0], callee)) return own->method;
    const ClassFile* file = program_.FileOf(owners[0]);
    if (file == nullptr) break;
    owners = Named(file->pool.ClassName(file->super_class));
  }
  return MethodId::kNone;
}

}  // namespace startrail
