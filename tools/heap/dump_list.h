// The heap dumps that a trace or an HPROF file has, and which one the user means.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace startrail {

struct DumpInfo {
  uint64_t number = 0;  // from 1
  std::string trigger = {};
  uint64_t time = 0;  // nanoseconds since the trace or file started
  bool has_values = false;
  bool complete = false;
  uint64_t objects = 0;  // these two are known only in a trace, and only if it is complete
  uint64_t bytes = 0;
};

class DumpList {
 public:
  // These stand for one of the complete dumps, or of the incomplete ones if there is no other.
  static constexpr uint64_t kFirst = ~uint64_t{0};
  static constexpr uint64_t kMiddle = kFirst - 1;  // the earlier, if two are in the middle
  static constexpr uint64_t kLast = kFirst - 2;

  // Takes a number, "first", "middle" or "last".
  static absl::StatusOr<uint64_t> ParseChoice(const std::string& text);

  // False if the number is taken, or is none that a dump can have.
  bool Add(const DumpInfo& info);
  DumpInfo& Complete(uint64_t number);

  const std::map<uint64_t, DumpInfo>& all() const { return all_; }
  // `holder` names the input in an error.
  absl::StatusOr<DumpInfo> Choose(uint64_t wanted, std::string_view holder) const;

 private:
  std::map<uint64_t, DumpInfo> all_;
  std::vector<uint64_t> complete_;
};

}  // namespace startrail
