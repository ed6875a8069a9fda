// What a segment of the flow does to the calls that are being measured, as a short list of moves.
// Calls that begin and end inside it are summed up beforehand, unless they could change a booking.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "proto/flow/step_reader.h"
#include "tools/analyses/costs.h"
#include "tools/analyses/labels.h"
#include "tools/each/method_roles.h"

namespace startrail {

struct MeasuredMethod {
  static constexpr uint32_t kNoRow = UINT32_MAX;

  MethodRole role = MethodRole::kLibrary;
  uint8_t warm_bytecodes = 0;  // of its loading, so many count as work
  uint32_t row = kNoRow;
  Labels::Id label = Labels::kNone;  // none if its caller takes its share
};

struct SegmentPlan {
  struct Move {
    enum Kind : uint8_t {
      kEnter,
      kExit,
      kCharge,  // with a row, for calls of that row which are summed up
      kCalls,   // so many of those, each of these costs; they are charged besides
    };

    Kind kind = kCharge;
    int32_t level = 0;  // of the frame, as in Step
    MeasuredMethod method = {};
    uint32_t count = 1;
    Costs costs = {};
  };

  SegmentPlan() = default;
  SegmentPlan(std::span<const Step> steps, absl::FunctionRef<MeasuredMethod(MethodId)> describe,
              absl::FunctionRef<Costs(const Step&)> costs_of);

  bool is_made = false;
  bool has_chosen = false;  // it enters a method that has a row
  bool is_uniform = true;   // all its costs go where those of the frame below it go
  int16_t lowest = 0;       // these two are levels: the lowest that it reaches, and the last
  int16_t last = 0;
  Costs total;
  std::vector<Move> moves;
};

}  // namespace startrail
