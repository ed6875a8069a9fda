// Every agent option: its name, its line of help, and what it sets.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "absl/status/status.h"
#include "agent/options/options.h"
#include "spec/lexer.h"

namespace startrail {

// The options read so far. The spec is loaded last, so that events= adds to spec= in any order.
struct OptionDraft {
  AgentOptions options;
  std::optional<SpecToken> spec;
  std::optional<SpecToken> events;
};

inline constexpr std::string_view kSwitchValue = "BOOL";

struct Option {
  std::string_view name;
  // How help writes the value. An option with kSwitchValue or none may be given bare.
  std::string_view value;
  // Empty for an option that is always refused.
  std::string_view help;
  absl::Status (*apply)(const SpecToken& value, OptionDraft& draft);
  // The option that this one is *J's spelling of, if any.
  std::string_view spelling_of = {};
};

std::span<const Option> OptionTable();

}  // namespace startrail
