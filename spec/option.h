// Describes an option, and reads its value. The options of commands and of the agent have the same
// description as those of operations, so that a value is written alike everywhere.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "absl/status/status.h"

namespace startrail {

struct OperationOption {
  // base/units.h says how numbers may be written.
  enum Kind : uint8_t {
    kText,
    kChoice,
    kCount,    // from 1
    kBytes,    // from 1
    kSeconds,  // above 0; the unit may be left out
    kNumber,   // a count, or 0
    kSwitch,   // yes or no
    kList,     // texts, joined by commas
  };
  using Variable =
      std::variant<std::monostate, bool*, uint64_t*, std::string*, std::vector<std::string>*>;

  std::string name;
  Kind kind = kText;
  std::string value;  // empty if it is not set
  std::string help;
  std::vector<std::string> choices = {};
  std::string placeholder = {};  // what stands for the value in help, such as FILE
  Variable variable = {};        // gets the value too, and must suit the kind

  // Leaves the value as it was if the text is not of its kind.
  absl::Status Set(std::string_view text);
  // For the kinds of number; 0 if it is not set.
  double number() const;
};

// The option must be there.
const OperationOption& FindOption(const std::vector<OperationOption>& options,
                                  std::string_view name);

}  // namespace startrail
