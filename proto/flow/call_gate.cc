#include "proto/flow/call_gate.h"

#include <algorithm>

namespace startrail {

CallGate::State CallGate::StateAt(const std::vector<Frame>& stack) {
  if (only_call_ != 0) return {};
  const auto outermost =
      std::ranges::find_if(stack, [&](const Frame& frame) { return chosen_.Has(frame.method); });
  return {outermost == stack.end() ? kClosed : outermost - stack.begin()};
}

bool CallGate::MayMoveIn(const Stretch& stretch, const State& state) {
  if (state.open()) return stretch.depth - stretch.effect.ended() <= state.below;
  if (has_had_its_call()) return state.below_call != kClosed;
  Entries uncached = Entries::kUnknown;
  Entries& entries = stretch.cached() ? segments_.Of(stretch) : uncached;
  if (entries == Entries::kUnknown) {
    const bool chosen = std::ranges::any_of(stretch.steps(), [&](const Step& step) {
      return step.enters != 0 && chosen_.Has(MethodId{step.method});
    });
    entries = chosen ? Entries::kSomeChosen : Entries::kNoneChosen;
  }
  return entries == Entries::kSomeChosen;
}

bool CallGate::Opens(MethodId method, const std::vector<Frame>& stack, State& state) {
  if (state.below_call != kClosed) return under_.given() && under_.Has(method);
  if (has_had_its_call() || !chosen_.Has(method)) return false;
  if (only_call_ == 0) return true;
  if (++calls_ != only_call_) return false;
  state.below_call = stack.size() - 1;
  return !under_.given() ||
         std::ranges::any_of(stack, [&](const Frame& frame) { return under_.Has(frame.method); });
}

bool CallGate::Methods::Has(MethodId method) { return known_.Get(method, test_); }

}  // namespace startrail
