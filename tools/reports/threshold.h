// How much a number may change between two runs: [NAME=]AMOUNT, as in base.bytes.value=2%.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tools/reports/comparison.h"

namespace startrail {

class Threshold {
 public:
  // `space` holds unless the metric's name has one.
  static absl::StatusOr<Threshold> Parse(const std::string& text, Space space);

  const std::string& text() const { return text_; }
  Space space() const { return space_; }
  // The changes that exceed it. Fails if the traces have none of its numbers, or none that is
  // defined, as a guard that cannot see must not pass.
  absl::StatusOr<std::vector<const Change*>> Breaches(const Comparison& comparison) const;

 private:
  absl::Status ParseName(const std::string& name);
  bool ParseAmount(std::string amount);
  bool IsExceededBy(const Change& change) const;

  std::string text_;
  std::vector<std::string> names_;
  Space space_ = Space::kWhole;
  bool is_plain_ = false;  // it has no name
  double amount_ = 0;
  bool is_percentage_ = false;
  bool limits_growth_ = true;
  bool limits_decline_ = false;
};

}  // namespace startrail
