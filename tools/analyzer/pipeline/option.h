// A setting of an operation or a metric, and how users may write its value.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"

namespace startrail {

struct OperationOption {
  enum Kind : uint8_t {
    kText,
    kChoice,
    kCount,    // from 1: 1500000, 1,500,000, 1_500_000, 1.5m or 1.5e6
    kBytes,    // the same, but k, m and g are powers of 1,024, and may be kB or KiB and so on
    kSeconds,  // above 0: 2.5, 2.5s, 2500ms or 1min
  };

  std::string name;
  Kind kind = kText;
  std::string value;  // empty if it is not set
  std::string help;
  std::vector<std::string> choices = {};

  // Leaves the value as it was if the text is not of its kind.
  absl::Status Set(std::string_view text);
  // For the three kinds of number; 0 if it is not set.
  double number() const;
};

// The option must be there.
const OperationOption& FindOption(const std::vector<OperationOption>& options,
                                  std::string_view name);

}  // namespace startrail
