// The cost of one call of each method, as a text file that is made to be committed.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "tools/each/call_table.h"

namespace startrail {

inline constexpr size_t kMaxBaselineBytes = size_t{256} << 20;

// In one measure, to two decimals.
struct CallCost {
  double mean = 0;
  double most = 0;
  // The mean without the costliest call, which is often the first. Unlike the plain mean, it is
  // the same for a short run and a long one.
  double others = 0;

  bool operator==(const CallCost&) const = default;
};

struct BaselineRow {
  static constexpr size_t kMostShares = 10;
  struct Share {
    double bytecodes = 0;
    double bytes = 0;

    bool operator==(const Share&) const = default;
  };

  Label label;
  CallCost bytecodes = {};
  std::optional<CallCost> bytes = {};
  std::map<std::string, Share> shares = {};  // the largest, by escaped name
  // These two are not in the file.
  bool has_several_calls = false;
  bool has_thrown = false;
};

struct Baseline {
  // Each JVM weighs the same, as JMH gives each value of a parameter one for a fixed time.
  static Baseline Of(std::span<const CallTable* const> runs, const std::string& jvm);
  // An error starts with `name` and the line.
  static absl::StatusOr<Baseline> Parse(std::string_view bytes, const std::string& name);
  // Even if it has faults, such as the markers of a merge conflict.
  static bool IsOne(std::string_view bytes);
  std::string Text() const;

  std::string jvm;                          // escaped
  std::map<std::string, BaselineRow> rows;  // by their first three cells
};

}  // namespace startrail
