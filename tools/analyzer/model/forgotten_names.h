// The names of the classes and methods that a Program has forgotten, in a temporary file. They tell
// a pattern that matched such a class from one that matches nothing.
#pragma once

#include <memory>
#include <span>
#include <string>

#include "absl/functional/function_ref.h"
#include "base/temporary_file.h"
#include "tools/analyzer/model/program.h"

namespace startrail {

class ForgottenNames {
 public:
  using Test = absl::FunctionRef<bool(const ClassInfo&, std::span<const MethodInfo>)>;

  void Add(const ClassInfo& info, std::span<const MethodInfo> methods);
  // Also true if the file has failed, as one of them might have passed.
  bool Any(Test test) const;

 private:
  static bool AnyIn(std::string_view block, Test test);

  std::string pending_;
  Spool spool_{std::make_shared<TemporaryFile>(TemporaryFile::Storage::kLightlyCompressed)};
};

}  // namespace startrail
