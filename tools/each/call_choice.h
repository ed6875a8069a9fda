// Which methods' calls are measured: by name, by annotation, or because they are tests.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "classfile/test_methods.h"
#include "tools/analyses/labels.h"
#include "tools/analyzer/model/pattern_matches.h"
#include "tools/analyzer/model/program.h"
#include "tools/analyzer/model/retired_code.h"

namespace startrail {

struct CallChoice {
  bool empty() const { return methods.empty() && annotations.empty() && !tests; }

  std::vector<std::string> methods = {};      // as for MatchesMethod
  std::vector<std::string> annotations = {};  // globs of classes, with or without their packages
  bool tests = false;
  bool own_thread = false;   // work that is handed to another thread does not count
  uint64_t by_argument = 0;  // from 1; each of its values has a row
};

class CallChooser {
 public:
  CallChooser(const Program& program, CallChoice choice);

  // Takes every class that the program gets.
  void Learn(ClassId id) { by_name_[program_.Class(id).name] = id; }
  void Retire(const RetiredCode& code);
  // The row that the method's calls go to. That is its own, but for a test that a factory makes.
  std::optional<Label> RowOf(MethodId id) const;

  // These two are for a trace that has been read whole.
  bool HasAnyMethod() const;
  // A sentence for each pattern that matches no method, by that pattern.
  std::map<std::string, std::string> Unmatched() const;

 private:
  struct Declaration {
    const ClassFile* file = nullptr;
    const Member* method = nullptr;
  };

  Declaration Find(MethodId id) const;
  const ClassFile* FileNamed(const std::string& name) const;
  std::vector<std::string> AnnotationsOf(Declaration declared) const;
  bool IsTest(Declaration declared) const;
  TestRole RoleOfComposed(std::string_view annotation, int depth) const;
  static const Member* FactoryOf(Declaration lambda);

  const Program& program_;
  CallChoice choice_;
  absl::flat_hash_map<std::string, ClassId> by_name_;
  bool chose_retired_ = false;
  std::set<std::string> retired_annotations_;
};

}  // namespace startrail
