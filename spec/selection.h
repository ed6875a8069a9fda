// Works out which events and fields a series of default and event blocks selects.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "proto/records/catalogue.h"
#include "spec/lexer.h"
#include "spec/vocabulary.h"

namespace startrail {

inline constexpr std::string_view kPeriodSetting = "period";

// One `field: value;` of a block. The field may be a glob.
struct Setting {
  SpecToken field;
  bool value = false;
  uint64_t period = 1;  // the value of kPeriodSetting
};

class Selection {
 public:
  Selection();

  // Refuses a default block that names a field which no event has.
  static absl::Status CheckDefaults(std::span<const Setting> defaults);

  // Applies `event GLOB { settings }`. What a preset asks for is never reported as unavailable.
  absl::Status Apply(const SpecToken& glob, std::span<const Setting> settings,
                     std::span<const Setting> defaults, bool from_preset);

  Schema BuildSchema() const;
  // What is selected and cannot be recorded, as Event or Event.field.
  std::vector<std::string> Unavailable() const;

 private:
  struct Choice {
    bool on = false;
    bool by_default = true;  // so a later default block may replace it
    bool named = false;      // asked for by more than a bare *
    size_t block = 0;        // which event block made it, from 1; 0 if none has
    uint64_t period = 1;
  };

  struct EventChoices {
    const KnownEvent* event = nullptr;
    bool named = false;
    Choice recorded;
    Choice counted;
    Choice env_id;
    Choice period;
    std::vector<Choice> fields;  // in the order of event->fields

    void Set(std::string_view pattern, Choice choice);
    bool IsCounted() const;
    bool IsRecorded() const { return recorded.on && !IsCounted(); }
    // Null unless the event is recorded and has such a field.
    const Choice* FindRecorded(std::string_view field) const;
  };

  const EventChoices& ChoicesOf(RecordId event) const;
  // As asked for; or else if its counts by site are.
  bool IsCounted(RecordId event) const;
  const Choice* FindRecorded(std::string_view event, std::string_view field) const;
  // The choice of InstructionStart.receiver_class, if it is on without being asked for.
  const Choice* ImpliedReceiver() const;

  std::vector<EventChoices> events_;
  size_t blocks_ = 0;
};

}  // namespace startrail
