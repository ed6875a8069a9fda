#include "tools/db/run_choice.h"

#include <algorithm>
#include <set>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "spec/diagnostics.h"
#include "spec/glob.h"
#include "tools/db/text.h"

namespace startrail::db {
namespace {

using Tags = std::map<std::string, std::string>;

bool Matches(const std::string& glob, const std::string& text) {
  return GlobMatches(Storable(glob), text, GlobMode::kExact);
}

bool HasTags(const RunLabel& run, const Tags& wanted) {
  return std::ranges::all_of(wanted, [&](const auto& tag) {
    const auto own = run.tags.find(Storable(tag.first));
    return own != run.tags.end() && (tag.second.empty() || Matches(tag.second, own->second));
  });
}

std::string Suggest(const std::string& typed, const std::set<std::string_view>& names) {
  return SuggestName(typed, std::vector(names.begin(), names.end()));
}

absl::Status NoRunFor(const std::string& word, bool is_id, std::span<const RunLabel> all) {
  if (is_id) return absl::NotFoundError("there is no run " + word);
  std::set<std::string_view> benchmarks;
  for (const RunLabel& run : all) benchmarks.insert(run.benchmark);
  return absl::NotFoundError("there is no benchmark " + Quote(word) + Suggest(word, benchmarks));
}

}  // namespace

absl::StatusOr<Tags> ParseTags(std::span<const std::string> words) {
  Tags tags;
  for (const std::string& word : words) {
    std::pair<std::string, std::string> tag = absl::StrSplit(word, absl::MaxSplits('=', 1));
    absl::StripAsciiWhitespace(&tag.first);
    absl::StripAsciiWhitespace(&tag.second);
    if (tag.first.empty())
      return absl::InvalidArgumentError("the tag " + Quote(word) + " has no name");
    if (tags.insert(tag).first->second != tag.second) {
      return absl::InvalidArgumentError("the tag " + Quote(tag.first) + " is given two values");
    }
  }
  return tags;
}

absl::StatusOr<std::vector<RunLabel>> RunChoice::From(std::span<const RunLabel> all) const {
  const absl::StatusOr<Tags> wanted_tags = ParseTags(tags);
  if (!wanted_tags.ok()) return wanted_tags.status();
  std::vector<RunLabel> chosen;
  std::set<int64_t> taken;
  for (const std::string& word : runs.empty() ? std::vector<std::string>{"*"} : runs) {
    int64_t id = 0;
    const bool is_id = absl::SimpleAtoi(word, &id);
    std::vector<RunLabel> named;
    bool kept = false;
    for (const RunLabel& run : all) {
      if (is_id ? run.id != id : !Matches(word, run.benchmark)) continue;
      named.push_back(run);
      if (!Matches("*" + jvm + "*", run.jvm) || !HasTags(run, *wanted_tags)) continue;
      kept = true;
      if (taken.insert(run.id).second) chosen.push_back(run);
    }
    if (kept || runs.empty()) continue;
    if (named.empty()) return NoRunFor(word, is_id, all);
    return absl::NotFoundError("of " + Quote(word) + ", " + WhyNone(named));
  }
  return chosen;
}

std::string RunChoice::WhyNone(std::span<const RunLabel> among) const {
  if (among.empty()) return "there are no runs";
  std::set<std::string_view> jvms;
  std::map<std::string_view, std::set<std::string_view>> values;  // by the tag's name
  std::set<std::string_view> names;
  for (const RunLabel& run : among) {
    jvms.insert(run.jvm);
    for (const auto& [name, value] : run.tags) {
      names.insert(name);
      values[name].insert(value);
    }
  }
  const auto has_jvm = [&](const RunLabel& run) { return Matches("*" + jvm + "*", run.jvm); };
  if (std::ranges::none_of(among, has_jvm)) {
    return "no run's JVM matches " + Quote(jvm) + Suggest(jvm, jvms);
  }
  for (const auto& tag : ParseTags(tags).value_or(Tags())) {
    const auto known = values.find(Storable(tag.first));
    if (known == values.end()) {
      return "no run has the tag " + Quote(tag.first) + Suggest(tag.first, names);
    }
    if (std::ranges::none_of(among, [&](const RunLabel& run) { return HasTags(run, {tag}); })) {
      return "no run's tag " + Quote(tag.first) + " matches " + Quote(tag.second) +
             Suggest(tag.second, known->second);
    }
  }
  return "no run has that JVM and those tags together";
}

}  // namespace startrail::db
