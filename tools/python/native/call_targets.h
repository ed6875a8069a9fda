// Tells whether an entry is the one that a virtual call led to. Others can come first, such as a
// class initialiser, or in its place, if the target is not traced and calls back.
#pragma once

#include <optional>
#include <tuple>

#include "absl/container/flat_hash_map.h"
#include "classfile/names.h"
#include "tools/analyzer/model/hierarchy.h"
#include "tools/analyzer/model/program.h"

namespace startrail::python {

class CallTargets {
 public:
  explicit CallTargets(const Program& program) : program_(program) {}

  // Takes every class that the program gets.
  void Learn(ClassId id) {
    if (hierarchy_) hierarchy_->Add(id);
  }

  // `call` is a path that ends with invokevirtual or invokeinterface.
  bool Reaches(Token call, ClassId receiver, MethodId entered) {
    const auto [answer, added] = answers_.try_emplace(std::tuple(call, receiver, entered));
    if (added) {
      const Path& path = program_.tables()[call];
      answer->second = WorkOut({path.method, path.offset}, receiver, entered);
    }
    return answer->second;
  }

 private:
  bool WorkOut(Site site, ClassId receiver, MethodId entered) {
    const MethodCode* code = program_.CodeOf(site.method);
    if (code == nullptr) return false;
    const int index = IndexAt(code->instructions, static_cast<int64_t>(site.offset));
    if (index < 0) return false;
    const MemberRef named = code->file->pool.Member(code->instructions[index].index);
    const MethodInfo& method = program_.Method(entered);
    if ((method.access_flags & kAccStatic) != 0 || method.name != ToUtf8(named.name) ||
        method.descriptor != ToUtf8(named.descriptor)) {
      return false;
    }
    if (method.class_id == receiver) return true;
    if (!hierarchy_) hierarchy_.emplace(program_);
    return hierarchy_->Target(site, receiver) == method.class_id;
  }

  const Program& program_;
  std::optional<Hierarchy> hierarchy_;
  absl::flat_hash_map<std::tuple<Token, ClassId, MethodId>, bool> answers_;
};

}  // namespace startrail::python
