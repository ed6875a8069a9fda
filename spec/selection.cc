#include "spec/selection.h"

#include <algorithm>
#include <utility>

#include "proto/records/catalogue.h"
#include "spec/glob.h"

namespace startrail {
namespace {

constexpr std::string_view kRecorded = "recorded";
constexpr std::string_view kCounted = "counted";
constexpr std::string_view kEnvId = "env_id";

bool NameMatches(std::string_view pattern, std::string_view name) {
  return GlobMatches(pattern, name, GlobMode::kIgnoreCase);
}

std::vector<const KnownEvent*> MatchingEvents(std::string_view glob) {
  std::vector<const KnownEvent*> events;
  for (const KnownEvent& event : KnownEvents()) {
    const RecordId id{event.type == nullptr ? 0 : event.type->id};
    if ((IsSiteCounts(id) || IsPartOfGraph(id)) && IsGlob(glob)) continue;
    if (NameMatches(glob, event.name)) events.push_back(&event);
  }
  return events;
}

absl::Status UnknownEvent(const SpecToken& glob) {
  std::vector<std::string_view> names;
  for (const KnownEvent& event : KnownEvents()) names.push_back(event.name);
  return glob.location.Error((IsGlob(glob.text) ? "no event matches " : "unknown event ") +
                             Quote(glob.text) + SuggestName(glob.text, names));
}

// Each setting must mean something for at least one of the events.
absl::Status CheckFields(std::span<const KnownEvent* const> events,
                         std::span<const Setting> settings, const std::string& lacks) {
  std::vector<std::string_view> names = {kEnvId};
  for (const KnownEvent* event : events) {
    for (const std::string_view field : event->fields) {
      if (std::ranges::count(names, field) == 0) names.push_back(field);
    }
  }
  for (const Setting& setting : settings) {
    const SpecToken& field = setting.field;
    const auto matches = [&](std::string_view name) { return NameMatches(field.text, name); };
    if (field.Is(kRecorded) || field.Is(kCounted) || field.Is(kPeriodSetting) ||
        std::ranges::any_of(names, matches))
      continue;
    names.insert(names.end(), {kRecorded, kCounted, kPeriodSetting});
    return field.location.Error(lacks + Quote(field.text) + SuggestName(field.text, names));
  }
  return absl::OkStatus();
}

// Whether the block asks for its events, where nothing says `recorded`. One that only takes
// fields away, as in `event * { time: no; }`, does not, nor does `event * { period: 10; }`.
bool AsksToRecord(const SpecToken& glob, std::span<const Setting> settings) {
  return settings.empty() || std::ranges::any_of(settings, [&](const Setting& setting) {
           return setting.value || (setting.field.Is(kPeriodSetting) && glob.text != "*");
         });
}

}  // namespace

// A glob never reaches `recorded` and `counted`, so `*: no; size: yes;` keeps the event.
void Selection::EventChoices::Set(std::string_view pattern, Choice choice) {
  const auto assign = [&](Choice& target) {
    if (target.by_default || !choice.by_default) target = choice;
  };
  if (SameIgnoringCase(pattern, kRecorded)) assign(recorded);
  if (SameIgnoringCase(pattern, kCounted)) assign(counted);
  if (SameIgnoringCase(pattern, kPeriodSetting)) assign(period);
  if (NameMatches(pattern, kEnvId)) assign(env_id);
  for (size_t i = 0; i < fields.size(); ++i) {
    if (NameMatches(pattern, event->fields[i])) assign(fields[i]);
  }
}

// With both on, the stronger wish holds. Records win a tie, since they give the total as well.
bool Selection::EventChoices::IsCounted() const {
  const auto strength = [](const Choice& choice) {
    return std::pair(!choice.by_default, choice.block);
  };
  return counted.on && (!recorded.on || strength(counted) > strength(recorded));
}

const Selection::Choice* Selection::EventChoices::FindRecorded(std::string_view field) const {
  const auto found = std::ranges::find(event->fields, field);
  if (!IsRecorded() || found == event->fields.end()) return nullptr;
  return &fields[found - event->fields.begin()];
}

Selection::Selection() {
  for (const KnownEvent& event : KnownEvents()) {
    EventChoices& choices = events_.emplace_back();
    choices.event = &event;
    choices.fields.resize(event.fields.size());
  }
}

absl::Status Selection::CheckDefaults(std::span<const Setting> defaults) {
  return CheckFields(MatchingEvents("*"), defaults, "no event has a field ");
}

absl::Status Selection::Apply(const SpecToken& glob, std::span<const Setting> settings,
                              std::span<const Setting> defaults, bool from_preset) {
  const std::vector<const KnownEvent*> matches = MatchingEvents(glob.text);
  if (matches.empty()) return UnknownEvent(glob);
  const std::string lacks = matches.size() == 1
                                ? std::string(matches[0]->name) + " has no field "
                                : "no event in " + Quote(glob.text) + " has a field ";
  if (absl::Status status = CheckFields(matches, settings, lacks); !status.ok()) return status;

  ++blocks_;
  const auto is_named = [&](const SpecToken& name) { return !from_preset && name.text != "*"; };
  for (const KnownEvent* event : matches) {
    EventChoices& choices = events_[event - KnownEvents().data()];
    choices.named |= is_named(glob);
    for (const auto& [field, value, period] : defaults) {
      choices.Set(field.text, {value, true, is_named(field), blocks_, period});
    }
    for (const auto& [field, value, period] : settings) {
      choices.Set(field.text, {value, false, is_named(field), blocks_, period});
    }
    if (choices.recorded.block == 0 && !choices.counted.on && AsksToRecord(glob, settings)) {
      choices.recorded = {.on = true, .block = blocks_};
    }
  }
  return absl::OkStatus();
}

const Selection::Choice* Selection::FindRecorded(std::string_view event,
                                                 std::string_view field) const {
  for (const EventChoices& choices : events_) {
    if (choices.event->name == event) return choices.FindRecorded(field);
  }
  return nullptr;
}

// *J learns receivers from MethodEntry2.obj_id. Its specs expect the polymorphism metrics, which
// here come from the call instruction.
const Selection::Choice* Selection::ImpliedReceiver() const {
  const Choice* object = FindRecorded("MethodEntry2", "obj_id");
  const Choice* receiver = FindRecorded("InstructionStart", "receiver_class");
  return object != nullptr && object->on && receiver != nullptr && receiver->block == 0 ? receiver
                                                                                        : nullptr;
}

const Selection::EventChoices& Selection::ChoicesOf(RecordId event) const {
  return *std::ranges::find(events_, &CatalogueEntry(event),
                            [](const EventChoices& candidate) { return candidate.event->type; });
}

bool Selection::IsCounted(RecordId event) const {
  using enum RecordId;
  const auto is_asked = [&](RecordId id) {
    return ChoicesOf(id).IsRecorded() || ChoicesOf(id).IsCounted();
  };
  if (is_asked(event)) return ChoicesOf(event).IsCounted();
  if (event == kObjectAlloc) return is_asked(kAllocationCounts);
  return (event == kInstructionStart || event == kMethodEntry) && is_asked(kPathCounts);
}

Schema Selection::BuildSchema() const {
  const Choice* implied = ImpliedReceiver();
  Schema schema;
  for (const RecordType& type : Catalogue()) {
    const RecordId id{type.id};
    if (IsPartOfGraph(id)) {
      if (ChoicesOf(RecordId::kObjectGraph).recorded.on)
        schema.types.emplace_back(type).names_thread = type.kind == RecordKind::kEvent;
      continue;
    }
    if (type.kind != RecordKind::kEvent) {
      schema.types.push_back(type);
      continue;
    }
    if (HoldsValues(id)) continue;
    const EventChoices& choices = ChoicesOf(id);
    if (!choices.IsRecorded() && !IsCounted(id)) continue;
    if (IsSiteCounts(id)) {
      // Where the event itself is recorded, there is no total to divide.
      const bool paths = id == RecordId::kPathCounts;
      if (IsCounted(paths ? RecordId::kInstructionStart : RecordId::kObjectAlloc)) {
        schema.types.emplace_back(type).names_thread = true;
      }
      continue;
    }
    RecordType& selected = schema.types.emplace_back(type);
    selected.counted = IsCounted(id);
    selected.names_thread = !selected.counted && choices.env_id.on;
    if (!selected.counted && !IsPartOfHeapDump(id)) {
      selected.period = choices.period.period;
    }
    std::erase_if(selected.fields, [&](const Field& field) {
      const Choice* choice = choices.FindRecorded(field.name);
      return choice == nullptr || (!choice->on && choice != implied);
    });
  }
  return schema;
}

std::vector<std::string> Selection::Unavailable() const {
  std::vector<std::string> names;
  for (const EventChoices& choices : events_) {
    const KnownEvent& event = *choices.event;
    if (event.type == nullptr) {
      if (choices.named && (choices.recorded.on || choices.counted.on)) {
        names.emplace_back(event.name);
      }
    } else if (choices.IsRecorded()) {
      for (size_t i = event.type->fields.size(); i < event.fields.size(); ++i) {
        if (!choices.fields[i].on || !choices.fields[i].named) continue;
        names.push_back(std::string(event.name).append(".").append(event.fields[i]));
      }
    }
  }
  std::ranges::sort(names);
  return names;
}

}  // namespace startrail
