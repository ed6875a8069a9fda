// What an analysis needs a trace to have, and what to add to the spec if it does not.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "proto/records/schema.h"

namespace startrail {

struct Need {
  enum Extent : uint8_t {
    kRecords,
    kTotal,    // for the whole program, a `counted` event is enough
    kSamples,  // every Nth event is enough
  };

  std::string_view event;
  std::string_view field = {};
  Extent extent = kRecords;
  // The field that puts an event in a space, if the event's place in the flow does not.
  std::string_view space_field = {};
  // What counts by site must have to stand in for the records, where a profile is all that is used.
  enum Counts : uint8_t { kAnyCounts, kCountsOfExceptions, kNoCounts } counts = kAnyCounts;
};

inline constexpr Need kNeedInstructions{"InstructionStart"};
inline constexpr Need kNeedInstructionTotal{"InstructionStart", {}, Need::kTotal};
inline constexpr Need kNeedInstructionOrder{.event = "InstructionStart", .counts = Need::kNoCounts};
inline constexpr Need kNeedExceptions{.event = "InstructionStart",
                                      .counts = Need::kCountsOfExceptions};
inline constexpr Need kNeedReceivers{"InstructionStart", "receiver_class"};
inline constexpr Need kNeedEntries{"MethodEntry"};
inline constexpr Need kNeedEntryTotal{"MethodEntry", {}, Need::kTotal};
inline constexpr Need kNeedLoadedClasses{"ClassLoad", "class_id"};
inline constexpr Need kNeedClassTotal{"ClassLoad", {}, Need::kTotal, "class_id"};
inline constexpr Need kNeedObjectTotal{"ObjectAlloc", {}, Need::kTotal, "method_id"};
inline constexpr Need kNeedObjectSizes{"ObjectAlloc", "size", Need::kRecords, "method_id"};
inline constexpr Need kNeedExits{"MethodExit"};
inline constexpr Need kNeedThreadStartTimes{"ThreadStart", "time"};
inline constexpr Need kNeedThreadEndTimes{"ThreadEnd", "time"};
inline constexpr std::array<Need, 5> kLifetimeNeeds = {{{"ObjectAlloc", "obj_id"},
                                                        {"ObjectAlloc", "size"},
                                                        {"ObjectAlloc", "method_id"},
                                                        {"ObjectFree", "obj_id"},
                                                        {"GCStart"}}};

struct Question {
  bool by_space = false;     // about the application or the library alone
  bool with_totals = false;  // the footer's totals cover just what was read
  bool of_profile = false;   // it uses no order, so counts by site will do
};

// Empty if the needs are met. Otherwise "needs " and the spec lines to add.
std::string UnmetNeeds(const Schema& schema, std::span<const Need> needs, Question question = {});

// The smallest spec that meets the needs in every space, with a line for each event.
std::string SpecFor(std::span<const Need> needs);

// The record type that stands for an event, or null. MethodEntry2 can stand for MethodEntry.
const RecordType* FindEvent(const Schema& schema, std::string_view event);

// Whether the trace has each such event, not just their number or every Nth.
bool IsRecorded(const Schema& schema, std::string_view event);

// Whether the flow enters and leaves every traced method, so that call stacks are real.
bool HasCallStacks(const Schema& schema);

// Whether entries are counted from plain records, whatever the flow implies.
bool EntriesAreRecords(const Schema& schema);

}  // namespace startrail
