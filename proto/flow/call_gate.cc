#include "proto/flow/call_gate.h"

#include <algorithm>

namespace startrail {

CallGate::State CallGate::StateAt(const std::vector<Frame>& stack) {
  if (only_call_ != 0) return {};
  const auto outermost =
      std::ranges::find_if(stack, [&](const Frame& frame) { return IsChosen(frame.method); });
  return {outermost == stack.end() ? kClosed : outermost - stack.begin()};
}

bool CallGate::MayMoveIn(const Stretch& stretch, const State& state) {
  if (state.open()) return stretch.depth - stretch.effect.ended() <= state.below;
  if (has_had_its_call()) return false;
  Entries uncached = Entries::kUnknown;
  Entries& entries = stretch.cached() ? segments_.Of(stretch) : uncached;
  if (entries == Entries::kUnknown) {
    const bool chosen = std::ranges::any_of(stretch.steps(), [&](const Step& step) {
      return step.enters != 0 && IsChosen(MethodId{step.method});
    });
    entries = chosen ? Entries::kSomeChosen : Entries::kNoneChosen;
  }
  return entries == Entries::kSomeChosen;
}

bool CallGate::IsChosen(MethodId method) {
  const auto [chosen, added] = chosen_.try_emplace(method);
  if (added) chosen->second = is_chosen_(method);
  return chosen->second;
}

}  // namespace startrail
