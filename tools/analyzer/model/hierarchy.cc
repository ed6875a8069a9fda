#include "tools/analyzer/model/hierarchy.h"

#include <algorithm>

#include "absl/algorithm/container.h"
#include "classfile/names.h"

namespace startrail {
namespace {

constexpr uint16_t kProtectedFlag = 0x4;
constexpr uint16_t kOpenToOtherPackages = kAccPublic | kProtectedFlag;
constexpr uint16_t kNotInherited = kAccPrivate | kAccStatic;

std::string_view PackageOf(std::string_view name) { return name.substr(0, name.rfind('.') + 1); }

}  // namespace

Hierarchy::Hierarchy(const Program& program) : program_(program) {
  for (const auto& [id, info] : program.classes())
    by_name_[info.name].emplace_back(info.loader, id);
  for (auto& [name, classes] : by_name_) std::ranges::sort(classes);
}

void Hierarchy::Add(ClassId id) {
  const ClassInfo& info = program_.Class(id);
  auto& classes = by_name_[info.name];
  const std::pair added(info.loader, id);
  classes.insert(std::ranges::lower_bound(classes, added), added);
}

ClassId Hierarchy::Target(Site site, ClassId receiver) const {
  const MethodCode* code = program_.CodeOf(site.method);
  const int index =
      code == nullptr ? -1 : IndexAt(code->instructions, static_cast<int64_t>(site.offset));
  if (index < 0) return receiver;
  const MemberRef method = code->file->pool.Member(code->instructions[index].index);
  const ClassInfo& info = program_.Class(receiver);
  if (info.name.ends_with("[]")) return Find("java/lang/Object", ClassId::kNone);

  const ClassId owner = Find(method.owner, program_.Method(site.method).class_id);
  const std::optional<Declaration> resolved = Resolve(owner, method);
  // The invokers of these two take any descriptor, and are final.
  if (!resolved && (method.owner == "java/lang/invoke/MethodHandle" ||
                    method.owner == "java/lang/invoke/VarHandle")) {
    return owner;
  }
  if (resolved && (resolved->access_flags & (kAccPrivate | kAccFinal)) != 0) return resolved->owner;
  if (program_.FileOf(receiver) == nullptr) {
    const bool inherits = info.hidden && resolved && (resolved->access_flags & kAccAbstract) == 0;
    return inherits ? resolved->owner : receiver;
  }

  // From the top down, as a method of another package overrides a package-private one only
  // through one that is not.
  std::optional<ClassId> selected;
  bool open = !resolved || (resolved->access_flags & kOpenToOtherPackages) != 0;
  std::vector<ClassId> chain = Chain(receiver);
  std::ranges::reverse(chain);
  for (const ClassId id : chain) {
    const std::optional<Declaration> own = Declared(id, method);
    if (!own || (own->access_flags & kNotInherited) != 0) continue;
    if (!open && !SamePackage(id, resolved->owner)) continue;
    selected = id;
    open |= (own->access_flags & kOpenToOtherPackages) != 0;
  }
  if (selected) return *selected;
  const std::optional<Declaration> inherited = DefaultMethod(receiver, method);
  return inherited ? inherited->owner : chain.front();
}

ClassId Hierarchy::OnlyTarget(ClassId caller, Opcode opcode, const MemberRef& method) const {
  const ClassId owner = Find(method.owner, caller);
  const ClassFile* file = program_.FileOf(owner);
  const std::optional<Declaration> resolved = Resolve(owner, method);
  if (file == nullptr || !resolved || (resolved->access_flags & kAccAbstract) != 0)
    return ClassId::kNone;
  if (opcode == Opcode::kInvokespecial && method.name != "<init>" && owner != caller) {
    // It starts from the caller's superclass, whichever class it names.
    const std::vector<ClassId> chain = Chain(caller);
    if (chain.size() < 2 || chain[1] != owner) return ClassId::kNone;
  }
  const bool fixed = opcode == Opcode::kInvokestatic || opcode == Opcode::kInvokespecial ||
                     (resolved->access_flags & (kAccPrivate | kAccFinal)) != 0 ||
                     (file->access_flags & kAccFinal) != 0;
  return fixed ? resolved->owner : ClassId::kNone;
}

ClassId Hierarchy::Find(std::string_view internal_name, ClassId user) const {
  const auto found = by_name_.find(JavaName(internal_name));
  if (found == by_name_.end()) return ClassId::kNone;
  const auto& classes = found->second;
  const uint64_t loader = program_.Class(user).loader;
  const auto own = std::ranges::lower_bound(classes, std::pair(loader, ClassId::kNone));
  return (own != classes.end() && own->first == loader ? *own : classes.front()).second;
}

std::vector<ClassId> Hierarchy::Chain(ClassId id) const {
  std::vector<ClassId> chain;
  while (id != ClassId::kNone && !absl::c_linear_search(chain, id)) {
    chain.push_back(id);
    const ClassFile* file = program_.FileOf(id);
    if (file == nullptr || file->super_class == 0) break;
    id = Find(file->pool.ClassName(file->super_class), id);
  }
  return chain;
}

std::vector<ClassId> Hierarchy::Interfaces(const std::vector<ClassId>& classes) const {
  std::vector<ClassId> all = classes;
  for (size_t i = 0; i < all.size(); ++i) {
    const ClassFile* file = program_.FileOf(all[i]);
    if (file == nullptr) continue;
    for (const uint16_t name : file->interfaces) {
      const ClassId id = Find(file->pool.ClassName(name), all[i]);
      if (!absl::c_linear_search(all, id)) all.push_back(id);
    }
  }
  return {all.begin() + static_cast<ptrdiff_t>(classes.size()), all.end()};
}

std::optional<Hierarchy::Declaration> Hierarchy::Declared(ClassId id,
                                                          const MemberRef& method) const {
  const ClassFile* file = program_.FileOf(id);
  if (file == nullptr) return std::nullopt;
  for (const Member& member : file->methods) {
    if (file->NameOf(member) == method.name && file->DescriptorOf(member) == method.descriptor) {
      const uint64_t first = static_cast<uint64_t>(program_.Class(id).first_method);
      return Declaration{id, MethodId{first + (&member - file->methods.data())},
                         member.access_flags};
    }
  }
  return std::nullopt;
}

std::optional<Hierarchy::Declaration> Hierarchy::Resolve(ClassId owner,
                                                         const MemberRef& method) const {
  for (const ClassId id : Chain(owner)) {
    if (std::optional<Declaration> own = Declared(id, method)) return own;
  }
  return DefaultMethod(owner, method);
}

std::optional<Hierarchy::Declaration> Hierarchy::DefaultMethod(ClassId id,
                                                               const MemberRef& method) const {
  std::vector<Declaration> candidates;
  std::vector<ClassId> less_specific;
  for (const ClassId interface : Interfaces(Chain(id))) {
    const std::optional<Declaration> own = Declared(interface, method);
    if (!own || (own->access_flags & kNotInherited) != 0) continue;
    candidates.push_back(*own);
    for (const ClassId above : Interfaces({interface})) less_specific.push_back(above);
  }
  for (const Declaration& candidate : candidates) {
    if ((candidate.access_flags & kAccAbstract) == 0 &&
        !absl::c_linear_search(less_specific, candidate.owner)) {
      return candidate;
    }
  }
  return std::nullopt;
}

bool Hierarchy::SamePackage(ClassId a, ClassId b) const {
  const ClassInfo& first = program_.Class(a);
  const ClassInfo& second = program_.Class(b);
  return first.loader == second.loader && PackageOf(first.name) == PackageOf(second.name);
}

}  // namespace startrail
