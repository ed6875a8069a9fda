#include "tools/analyzer/model/pattern_matches.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "spec/diagnostics.h"
#include "tools/analyzer/model/program.h"

namespace startrail {

PatternMatches::PatternMatches(std::string option, std::string noun, std::vector<std::string> globs,
                               GlobMode mode)
    : option_(std::move(option)),
      noun_(std::move(noun)),
      globs_(std::move(globs)),
      mode_(mode),
      matched_(globs_.size()) {}

bool PatternMatches::Matches(std::initializer_list<std::string_view> spellings) {
  bool any = globs_.empty();
  for (size_t i = 0; i < globs_.size(); ++i) {
    for (const std::string_view spelling : spellings) {
      if (GlobMatches(globs_[i], spelling, mode_)) any = matched_[i] = true;
    }
  }
  // They serve only for a suggestion, and a long run has no end of them.
  constexpr size_t kMostSpellings = 200'000;
  if (spellings_.size() < kMostSpellings &&
      std::find(matched_.begin(), matched_.end(), false) != matched_.end()) {
    for (const std::string_view spelling : spellings) {
      if (!spelling.empty()) spellings_.emplace(spelling);
    }
  }
  return any;
}

bool PatternMatches::AllMatchWith(std::initializer_list<std::string_view> spellings) {
  Matches(spellings);
  return std::find(matched_.begin(), matched_.end(), false) == matched_.end();
}

absl::Status PatternMatches::Check() const {
  std::vector<absl::Status> faults;
  std::vector<std::string_view> names(spellings_.begin(), spellings_.end());
  std::ranges::sort(names);
  for (size_t i = 0; i < globs_.size(); ++i) {
    if (matched_[i]) continue;
    faults.push_back(absl::NotFoundError(absl::StrCat(
        option_, " ", Quote(globs_[i]), " matches no ", noun_, SuggestName(globs_[i], names))));
  }
  return JoinFailures(faults);
}

absl::Status CheckClasses(PatternMatches matches, const Program& program) {
  const auto completes = [&](const ClassInfo& info) {
    return info.known && matches.AllMatchWith({info.name});
  };
  return program.AnyClass(completes) ? absl::OkStatus() : matches.Check();
}

absl::Status JoinFailures(const std::vector<absl::Status>& statuses) {
  std::string text;
  for (const absl::Status& status : statuses) {
    if (status.ok()) continue;
    if (!text.empty()) text += text.ends_with('?') ? " Also, " : ". Also, ";
    absl::StrAppend(&text, status.message());
  }
  return text.empty() ? absl::OkStatus() : absl::NotFoundError(text);
}

}  // namespace startrail
