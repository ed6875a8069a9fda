// One space's share of a profile, and the sums that many metrics start from.
#pragma once

#include <any>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "spec/option.h"
#include "tools/analyzer/model/hierarchy.h"
#include "tools/analyzer/model/profile.h"
#include "tools/analyzer/model/program.h"
#include "tools/analyzer/model/retired_code.h"
#include "tools/analyzer/model/space.h"
#include "tools/analyzer/pipeline/weights.h"

namespace startrail {

// Nothing for a ratio over zero.
using Ratio = std::optional<double>;

inline Ratio Divide(uint64_t part, uint64_t whole, double scale = 1) {
  if (whole == 0) return std::nullopt;
  return static_cast<double>(part) * scale / static_cast<double>(whole);
}

// What the metrics of a space have gathered from retired code. A metric finds its own again by the
// order in which it asks.
struct RunningTotals {
  struct Place {
    const void* owner = nullptr;
    size_t index = 0;
  };

  std::map<const void*, std::deque<std::any>> by_owner;
  Place next;
};

struct SpaceProfile : Profile {
  using InstructionTest = std::function<bool(const Instruction&, const ConstantPool&)>;

  // With `earlier`, the profile goes on from those that had the same, and its sums include theirs.
  SpaceProfile(const Program& program, const Profile& profile, const SpaceRule& rule, Space space,
               std::shared_ptr<RunningTotals> earlier = std::make_shared<RunningTotals>());

  // Takes the totals of the events that the trace only counts. They are for the whole program.
  void UseTotals(const Schema& schema, const std::map<std::string, uint64_t>& counted);

  struct RanInstruction {
    const Instruction* instruction;
    const ConstantPool* pool;
    uint64_t count;
  };
  // In this profile alone.
  const std::vector<RanInstruction>& Ran() const;
  // The counts of those instructions that ran and pass the test. These two include retired code.
  const Weights& CountsOf(const InstructionTest& test) const;
  uint64_t Executed(const InstructionTest& test) const;
  Ratio Density(uint64_t count) const { return Divide(count, instructions, 1000); }

  // What a metric gathers its result in, as it left that for the retired code before. It must make
  // the same calls of this, in the same order, whatever the profile has.
  template <typename T>
  T& Running() const {
    auto& [owner, index] = running->next;
    std::deque<std::any>& values = running->by_owner[owner];
    if (index == values.size()) values.emplace_back(T());
    return std::any_cast<T&>(values[index++]);
  }
  uint64_t Total(uint64_t own) const { return Running<uint64_t>() += own; }
  // Whether no later profile has a row of the method.
  bool Ends(MethodId id) const { return retired == nullptr || retired->methods.contains(id); }

  // Computes once what several metrics start from.
  template <typename T>
  const T& Shared(T (*compute)(const SpaceProfile&)) const {
    std::any& value = shared[reinterpret_cast<void (*)()>(compute)];
    if (!value.has_value()) {
      const auto of_metric = std::exchange(running->next, {reinterpret_cast<const void*>(compute)});
      value = compute(*this);
      running->next = of_metric;
    }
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
  const RetiredCode* retired = nullptr;  // null for the last profile, whose results count

  std::shared_ptr<RunningTotals> running;
  mutable std::map<void (*)(), std::any> shared;
};

}  // namespace startrail
