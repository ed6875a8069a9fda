// How the rows of a run stand to those of a baseline.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tools/gate/baseline.h"

namespace startrail {

// How much a call may grow.
struct Allowance {
  // "1%", or a whole number of bytecodes or bytes.
  static absl::StatusOr<Allowance> Parse(const std::string& text);
  bool IsExceeded(double before, double after) const;

  std::string text;
  double amount = 0;
  bool is_percentage = false;
  bool limits_bytes = true;
};

struct RowVerdict {
  // In the order in which they are shown.
  enum class Status : uint8_t { kGrew, kNew, kMissing, kShrank, kSame };
  struct Cause {
    std::string method;  // escaped
    double growth = 0;
  };

  Label label;
  Status status = Status::kSame;
  // The figures that the status rests on, for one call.
  const char* unit = "bytecodes";
  std::optional<double> before = {};
  std::optional<double> after = {};
  std::vector<Cause> causes = {};  // the largest first
  bool has_thrown = false;
};

struct GateVerdict {
  static GateVerdict Of(const Baseline& before, const Baseline& after, const Allowance& allowance);
  size_t Count(RowVerdict::Status status) const;
  size_t compared() const;

  std::string allowance;
  std::vector<RowVerdict> rows;  // by status, and then the largest relative change first
  // Why the gate fails whatever its rows say, as a guard that saw too little must not pass.
  std::vector<std::string> faults = {};
};

}  // namespace startrail
