// Notices the globs of a filter that match nothing, so that an empty result is never taken for
// zero.
//
//   PatternMatches classes("--class", "class", globs, GlobMode::kClassName);
//   for (const Row& row : rows) {
//     if (classes.Matches({row.class_name})) ...
//   }
//   absl::Status status = classes.Check();  // --class 'A.B' matches no class; did you mean 'A$B'?
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "spec/glob.h"

namespace startrail {

class Program;

class PatternMatches {
 public:
  // `option` is as the user wrote it, and `noun` says what its globs name.
  PatternMatches(std::string option, std::string noun, std::vector<std::string> globs,
                 GlobMode mode);

  bool empty() const { return globs_.empty(); }
  // Whether any glob matches any spelling of one thing; true if there are no globs.
  bool Matches(std::initializer_list<std::string_view> spellings);
  // The same, but it says whether every glob has matched by now.
  bool AllMatchWith(std::initializer_list<std::string_view> spellings);
  // Fails with every glob that has matched nothing so far, and the spelling nearest to each.
  absl::Status Check() const;

 private:
  std::string option_;
  std::string noun_;
  std::vector<std::string> globs_;
  GlobMode mode_;
  std::vector<bool> matched_;
  absl::flat_hash_set<std::string> spellings_;  // only while some glob has not matched
};

// Fails with the globs that match no class of the program.
absl::Status CheckClasses(PatternMatches matches, const Program& program);

// Fails with the messages of all that failed.
absl::Status JoinFailures(const std::vector<absl::Status>& statuses);

}  // namespace startrail
