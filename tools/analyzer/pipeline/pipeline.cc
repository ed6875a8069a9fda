#include "tools/analyzer/pipeline.h"

#include <algorithm>
#include <array>
#include <set>
#include <stdexcept>
#include <utility>

#include "absl/strings/ascii.h"
#include "spec/diagnostics.h"
#include "spec/glob.h"

namespace startrail {
namespace {

constexpr std::string_view kMetricsPack = "metrics.";
constexpr std::array<std::string_view, 4> kPackOrder = {"transformers", "metrics", "triggers",
                                                        "printers"};

std::vector<OperationType>& OperationRegistry() {
  static std::vector<OperationType> types;
  return types;
}

// The name, then those of the packs around it.
std::vector<std::string_view> NameAndPacks(std::string_view name) {
  std::vector<std::string_view> names = {name};
  for (size_t dot = name.rfind('.'); dot != name.npos; dot = name.rfind('.')) {
    names.push_back(name = name.substr(0, dot));
  }
  return names;
}

bool Names(std::string_view glob, std::string_view name) {
  return std::ranges::any_of(NameAndPacks(name), [&](std::string_view candidate) {
    return GlobMatches(glob, candidate, GlobMode::kIgnoreCase);
  });
}

std::string Trimmed(std::string_view text) {
  std::string trimmed(text);
  absl::StripAsciiWhitespace(&trimmed);
  return trimmed;
}

}  // namespace

RegisterOperation::RegisterOperation(OperationType type) {
  OperationRegistry().push_back(std::move(type));
}

Pipeline::Pipeline() : operations_(OperationRegistry()) {
  for (const auto& [name, metric] : Metrics()) {
    operations_.push_back(
        {std::string(kMetricsPack) + name, Explain(metric), nullptr, metric.options, metric.uses,
         /*on=*/true, std::ranges::count(metric.needs, "ObjectGraph", &Need::event) > 0, &metric});
  }
  std::ranges::sort(operations_, {}, [](const OperationType& type) {
    return std::pair(std::ranges::find(kPackOrder, NameAndPacks(type.name).back()),
                     std::string_view(type.name));
  });
  SwitchDependencies().IgnoreError();  // nothing is switched off yet
}

const OperationType* Pipeline::Find(std::string_view name) const {
  const auto found = std::ranges::find(operations_, name, &OperationType::name);
  return found == operations_.end() ? nullptr : &*found;
}

absl::StatusOr<std::vector<const OperationType*>> Pipeline::Match(const std::string& glob) const {
  const std::string bare = Trimmed(glob);
  std::vector<const OperationType*> found;
  for (const std::string& pattern : {bare, std::string(kMetricsPack) + bare}) {
    for (const OperationType& type : operations_) {
      if (Names(pattern, type.name)) found.push_back(&type);
    }
    if (!found.empty()) return found;
  }
  if (const Metric* metric = FindMetric(bare).metric) {
    return std::vector{Find(std::string(kMetricsPack) + metric->name)};
  }
  std::set<std::string_view> known;
  for (const OperationType& type : operations_) {
    for (const std::string_view name : NameAndPacks(type.name)) {
      known.insert(name);
      if (name.starts_with(kMetricsPack)) known.insert(name.substr(kMetricsPack.size()));
    }
  }
  return absl::NotFoundError("no operation or pack is named " + Quote(glob) +
                             SuggestName(bare, std::vector(known.begin(), known.end())));
}

absl::StatusOr<std::vector<const OperationType*>> Pipeline::MatchAsked(
    const std::string& glob) const {
  absl::StatusOr<std::vector<const OperationType*>> found = Match(glob);
  const auto needs_graph = [](const OperationType* type) { return type->needs_graph; };
  if (found.ok() && !std::ranges::all_of(*found, needs_graph)) std::erase_if(*found, needs_graph);
  return found;
}

absl::StatusOr<std::vector<const OperationType*>> Pipeline::MatchAll(
    const std::vector<std::string>& globs) const {
  std::set<const OperationType*> all;
  for (const std::string& glob : globs) {
    const absl::StatusOr<std::vector<const OperationType*>> found = Match(glob);
    if (!found.ok()) return found.status();
    all.insert(found->begin(), found->end());
  }
  return std::vector(all.begin(), all.end());
}

absl::Status Pipeline::Switch(const std::vector<std::string>& on,
                              const std::vector<std::string>& off) {
  std::vector<std::pair<std::vector<const OperationType*>, bool>> switches;
  for (const std::vector<std::string>* globs : {&on, &off}) {
    for (const std::string& glob : *globs) {
      absl::StatusOr<std::vector<const OperationType*>> found = Match(glob);
      if (!found.ok()) return found.status();
      // A metric whose events the trace lacks does no harm.
      if (globs == &on && found->front()->metric == nullptr) found = MatchAsked(glob);
      switches.emplace_back(*std::move(found), globs == &on);
    }
  }
  std::ranges::stable_sort(switches, std::greater(),
                           [](const auto& entry) { return entry.first.size(); });
  for (const auto& [types, is_on] : switches) {
    for (const OperationType* type : types) {
      Mutable(type).on = is_on;
      Mutable(type).chosen = true;
    }
  }
  return SwitchDependencies();
}

absl::Status Pipeline::SwitchDependencies() {
  // A transformer that the user has not named is on just while something uses it.
  for (OperationType& type : operations_) {
    if (!type.chosen && type.name.starts_with(kPackOrder[0])) type.on = false;
  }
  for (bool changed = true; std::exchange(changed, false);) {
    for (OperationType& type : operations_) {
      for (const std::string& name : type.uses) {
        const OperationType* used = Find(name);
        if (!type.on || (used != nullptr && used->on)) continue;
        changed = true;
        if (used != nullptr && !used->chosen) {
          Mutable(used).on = true;
        } else if (std::exchange(type.chosen, true)) {
          return absl::InvalidArgumentError(type.name + " needs " + name + ", which is off");
        } else {
          type.on = false;
        }
      }
    }
  }
  return absl::OkStatus();
}

absl::Status Pipeline::Set(std::string_view setting) {
  const size_t equals = setting.find('=');
  const size_t dot = setting.substr(0, equals).rfind('.');
  if (equals == setting.npos || dot == setting.npos) {
    return absl::InvalidArgumentError(Quote(setting) +
                                      " is not of the form OPERATION.OPTION=VALUE");
  }
  const std::string glob(setting.substr(0, dot));
  const std::string name = Trimmed(setting.substr(dot + 1, equals - dot - 1));
  const absl::StatusOr<std::vector<const OperationType*>> types = Match(glob);
  if (!types.ok()) return types.status();
  std::set<std::string_view> others;
  bool taken = false;
  absl::Status refusal;
  for (const OperationType* type : *types) {
    for (OperationOption& option : Mutable(type).options) {
      others.insert(option.name);
      if (!SameIgnoringCase(option.name, name)) continue;
      const absl::Status status = option.Set(setting.substr(equals + 1));
      taken |= status.ok();
      refusal.Update(
          {status.code(), type->name + "." + option.name + ": " + std::string(status.message())});
    }
  }
  // Options of one name may have different choices, and the value is for those that offer it.
  if (taken) return absl::OkStatus();
  if (!refusal.ok()) return refusal;
  if (others.empty()) return absl::NotFoundError(Quote(glob) + " has no options");
  return absl::NotFoundError(Quote(glob) + " has no option " + Quote(name) +
                             SuggestName(name, std::vector(others.begin(), others.end())));
}

std::vector<Operation*> Assembly::Enabled() {
  for (const OperationType& type : pipeline_.operations()) {
    if (type.on && type.create) Get(type.name);
  }
  return order_;
}

Operation& Assembly::Get(const std::string& name) {
  const auto [entry, added] = made_.try_emplace(name);
  const OperationType* type = pipeline_.Find(name);
  if (type == nullptr || !type->create || (!added && entry->second == nullptr)) {
    throw std::logic_error("the operation " + name + " is not registered, or uses itself");
  }
  if (added) {
    for (const std::string& used : type->uses) Get(used);
    entry->second = type->create(*this, type->options);
    order_.push_back(entry->second.get());
  }
  return *entry->second;
}

std::vector<Need> Assembly::EventsFor(const OperationType& type) {
  std::vector<Need> events;
  if (type.metric != nullptr) {
    events = type.metric->needs;
  } else {
    const Needs needs = Get(type.name).needs();
    events = needs.events;
    events.insert(events.end(), needs.optional_events.begin(), needs.optional_events.end());
  }
  for (const std::string& used : type.uses) {
    const std::vector<Need> more = EventsFor(*pipeline_.Find(used));
    events.insert(events.end(), more.begin(), more.end());
  }
  return events;
}

}  // namespace startrail
