// Tells whether an entry is the one that a virtual call led to. Others can come first, such as a
// class initialiser, or in its place, if the target is not traced and calls back.
#pragma once

#include <cstddef>
#include <optional>
#include <tuple>

#include "absl/container/flat_hash_map.h"
#include "tools/analyzer/model/hierarchy.h"
#include "tools/analyzer/model/program.h"

namespace startrail::python {

class CallTargets {
 public:
  explicit CallTargets(const Program& program) : program_(program) {}

  // `call` is a path that ends with invokevirtual or invokeinterface.
  bool Reaches(Token call, ClassId receiver, MethodId entered);

 private:
  bool WorkOut(Site site, ClassId receiver, MethodId entered);

  const Program& program_;
  std::optional<Hierarchy> hierarchy_;
  size_t classes_in_hierarchy_ = 0;
  absl::flat_hash_map<std::tuple<Token, ClassId, MethodId>, bool> answers_;
};

}  // namespace startrail::python
