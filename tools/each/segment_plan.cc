#include "tools/each/segment_plan.h"

#include <algorithm>
#include <utility>

namespace startrail {
namespace {

using Move = SegmentPlan::Move;
constexpr uint32_t kNoRow = MeasuredMethod::kNoRow;

bool MovesStack(const Move& move) { return move.kind == Move::kEnter || move.kind == Move::kExit; }

// Between two moves of the stack, order does not matter.
void Append(const Move& move, std::vector<Move>& moves) {
  for (size_t i = moves.size(); !MovesStack(move) && i-- > 0 && !MovesStack(moves[i]);) {
    Move& known = moves[i];
    if (known.kind != move.kind || known.method.row != move.method.row ||
        known.method.label != move.method.label) {
      continue;
    }
    if (move.kind == Move::kCharge) {
      known.costs += move.costs;
      return;
    }
    if (known.costs == move.costs) {
      known.count += move.count;
      return;
    }
  }
  moves.push_back(move);
}

// Replaces the call that was entered by move number `entry`, and has just ended, with its sums.
bool SumUpCall(size_t entry, std::vector<Move>& moves) {
  const MeasuredMethod callee = moves[entry].method;
  const std::vector<Move> inside(moves.begin() + static_cast<ptrdiff_t>(entry) + 1, moves.end());
  const auto stands_alone = [&](const Move& move) {
    return MovesStack(move) ||
           (callee.row != kNoRow && move.method.row != kNoRow && move.method.row != callee.row);
  };
  if (!IsNeutral(callee.role) || std::ranges::any_of(inside, stands_alone)) return false;
  moves.resize(entry);
  Move call{.kind = Move::kCalls, .method = {.row = callee.row}};
  for (Move move : inside) {
    if (move.kind == Move::kCharge && move.method.label == Labels::kNone)
      move.method.label = callee.label;
    if (callee.row != kNoRow) {
      if (move.kind == Move::kCalls) continue;  // a recursion is one call
      move.method.row = callee.row;
      call.costs += move.costs;
    }
    Append(move, moves);
  }
  if (callee.row != kNoRow) Append(call, moves);
  return true;
}

}  // namespace

SegmentPlan::SegmentPlan(std::span<const Step> steps,
                         absl::FunctionRef<MeasuredMethod(MethodId)> describe,
                         absl::FunctionRef<Costs(const Step&)> costs_of)
    : is_made(true) {
  std::vector<size_t> entries;  // of the frames that it has entered and not left
  // Under such a frame, even a neutral method can change the booking.
  const auto may_be_called_back = [&](size_t frames) {
    return std::ranges::any_of(std::span(entries).first(frames),
                               [&](size_t entry) { return MayCallBack(moves[entry].method.role); });
  };
  for (const Step& step : steps) {
    if (step.enters != 0) {
      entries.push_back(moves.size());
      moves.push_back({Move::kEnter, ++last, describe(MethodId{step.method})});
      has_chosen |= moves.back().method.row != kNoRow;
    }
    const Costs costs = costs_of(step);
    total += costs;
    Append({.costs = costs}, moves);
    if (step.returns == 0) continue;
    if (entries.empty() || may_be_called_back(entries.size()) || !SumUpCall(entries.back(), moves))
      moves.push_back({Move::kExit, last});
    if (!entries.empty()) entries.pop_back();
    lowest = std::min(lowest, --last);
  }

  std::vector<bool> needless(moves.size());
  for (size_t frame = 0; frame < entries.size(); ++frame) {
    const MeasuredMethod& method = moves[entries[frame]].method;
    needless[entries[frame]] = IsNeutral(method.role) && method.row == kNoRow &&
                               method.label == Labels::kNone && !may_be_called_back(frame);
  }
  const std::vector<Move> all = std::exchange(moves, {});
  for (size_t i = 0; i < all.size(); ++i) {
    if (needless[i]) continue;
    Append(all[i], moves);
    is_uniform &= all[i].kind != Move::kEnter && all[i].method.label == Labels::kNone;
  }
  moves.shrink_to_fit();
}

}  // namespace startrail
