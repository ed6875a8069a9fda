// Matches what a view declares with what a trace's schema has.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tools/viewer/index/trace_index.h"
#include "tools/viewer/queries/query.h"

namespace startrail::viewer {

// As in page/src/view.ts.
struct Declaration {
  struct Slot {
    std::string key;
    std::string property;             // reference, amount, time, choice or number
    std::vector<std::string> prefer;  // the first that the trace has is the default
    std::vector<std::string> only;
    uint64_t value = 0;  // these three are a number's
    uint64_t min = 0;
    uint64_t max = 0;
  };

  std::string query;
  std::vector<std::string> tables;  // all, if there is none
  std::vector<std::string> prefer;
  std::vector<Slot> slots;
};

struct Fit {
  EventTable* table = nullptr;
  Settings settings;
  std::map<std::string, std::vector<std::string>> choices;
};

// A wanted setting that the trace cannot fill gives way to the default. If the view or the wanted
// table cannot be filled at all, the error says what to record.
absl::StatusOr<Fit> FitView(const Declaration& view, TraceIndex& index, const Settings& wanted);

}  // namespace startrail::viewer
