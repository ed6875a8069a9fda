// Works out from the class files which method a virtual call reaches (JVMS 5.4.3 to 5.4.6). The
// flow cannot tell, as a native or untraced target leaves no entry in it.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "tools/analyzer/model/profile.h"
#include "tools/analyzer/model/program.h"

namespace startrail {

class Hierarchy {
 public:
  struct Declaration {
    ClassId owner;
    MethodId method;
    uint16_t access_flags;
  };

  explicit Hierarchy(const Program& program);
  // A class that the program has got since.
  void Add(ClassId id);

  // The class that declares the method which the call at `site` reaches for this receiver. A
  // receiver whose class file is not in the trace is taken to have a method of its own, unless it
  // is a hidden class, such as a lambda's, and the method named by the call has a body.
  ClassId Target(Site site, ClassId receiver) const;
  // The same for a call that has one target whatever its receiver; else none.
  ClassId OnlyTarget(ClassId caller, Opcode opcode, const MemberRef& method) const;
  // The class and its superclasses, in that order.
  std::vector<ClassId> Chain(ClassId id) const;
  // All that they implement, directly or not.
  std::vector<ClassId> Interfaces(const std::vector<ClassId>& classes) const;
  std::optional<Declaration> Declared(ClassId id, const MemberRef& method) const;

 private:
  // The class that `user` means by a name: that of its own loader, or else of the oldest loader.
  ClassId Find(std::string_view internal_name, ClassId user) const;

  std::optional<Declaration> Resolve(ClassId owner, const MemberRef& method) const;
  std::optional<Declaration> DefaultMethod(ClassId id, const MemberRef& method) const;
  bool SamePackage(ClassId a, ClassId b) const;

  const Program& program_;
  // Sorted by loader, and then by id.
  absl::flat_hash_map<std::string, std::vector<std::pair<uint64_t, ClassId>>> by_name_;
};

}  // namespace startrail
