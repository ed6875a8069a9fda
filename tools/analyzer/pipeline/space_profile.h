// One space's share of a profile, and the sums that many metrics start from.
#pragma once

#include <any>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include "spec/option.h"
#include "tools/analyzer/model/hierarchy.h"
#include "tools/analyzer/model/profile.h"
#include "tools/analyzer/model/program.h"
#include "tools/analyzer/model/space.h"

namespace startrail {

// Nothing for a ratio over zero.
using Ratio = std::optional<double>;

inline Ratio Divide(uint64_t part, uint64_t whole, double scale = 1) {
  if (whole == 0) return std::nullopt;
  return static_cast<double>(part) * scale / static_cast<double>(whole);
}

struct SpaceProfile : Profile {
  using InstructionTest = std::function<bool(const Instruction&, const ConstantPool&)>;

  SpaceProfile(const Program& program, const Profile& profile, const SpaceRule& rule, Space space);

  // Takes the totals of the events that the trace only counts. They are for the whole program.
  void UseTotals(const Schema& schema, const std::map<std::string, uint64_t>& counted);

  struct RanInstruction {
    const Instruction* instruction;
    const ConstantPool* pool;
    uint64_t count;
  };
  const std::vector<RanInstruction>& Ran() const;
  // The counts of those instructions that ran and pass the test.
  std::vector<uint64_t> CountsOf(const InstructionTest& test) const;
  uint64_t Executed(const InstructionTest& test) const;
  Ratio Density(uint64_t count) const { return Divide(count, instructions, 1000); }

  // Computes once what several metrics start from.
  template <typename T>
  const T& Shared(T (*compute)(const SpaceProfile&)) const {
    std::any& value = shared[reinterpret_cast<void (*)()>(compute)];
    if (!value.has_value()) value = compute(*this);
    return std::any_cast<const T&>(value);
  }

  const Program& program;
  Space space;
  uint64_t instructions = 0;
  uint64_t entries = 0;
  uint64_t classes = 0;
  uint64_t objects = 0;
  uint64_t bytes = 0;

  // These are set for a metric's `compute`.
  bool whole_run = true;  // not an interval
  const Hierarchy* hierarchy = nullptr;
  const std::vector<OperationOption>* options = nullptr;

  mutable std::map<void (*)(), std::any> shared;
};

}  // namespace startrail
