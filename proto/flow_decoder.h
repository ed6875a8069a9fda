// The one definition of what flow words mean. It turns one thread's words into events in program
// order, and keeps the thread's call stack. docs/design/flow.md has worked examples.
//
//   FlowDecoder decoder(tables);
//   for (uint32_t word : words) decoder.Feed(word, visitor);
//
// A visitor derives from FlowVisitor, and hides the members that it wants. Any other type will do
// if it has Enter, Run, Operand, Throw, Exit and Fault.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "proto/flow/flow.h"
#include "proto/flow/words.h"

namespace startrail {

struct Frame {
  MethodId method = MethodId::kNone;
  Token last = 0;  // the frame's position
  // `last` is only the start of a path, which the next word may repeat. Or, if it implies a path,
  // its callee has no frame here, and has made the call above.
  bool reached : 1 = false;
  Token implied : 31 = 0;  // runs when the call at `last` returns; a decoder works it out

  bool operator==(const Frame& other) const {
    return method == other.method && last == other.last && reached == other.reached;
  }
};

// What some words do to any call stack that they suit: they replace its top frames.
//
//   words:    a path of f that returns, a path of g, the first path of h
//   resumed:  f, g        the stack must be   ... g f
//   left:     g, h        and becomes         ... g h
struct StackEffect {
  struct Place {
    uint32_t method = 0;
    Token token = 0;
    Token implied = 0;  // as in Frame: before the words if it is resumed, and else after them
  };
  static constexpr Token kUntouched = UINT32_MAX;

  // A loop whose length varies is mispredicted. So this many places of each list are read whether
  // it has them or not, and must be there in memory.
  static constexpr size_t kReadAtOnce = 5;

  // The frames that were there and go on, from the top down, each with its first path here.
  std::span<const Place> resumed;
  // The frames in their place afterwards, from the bottom up, each with its last path.
  std::span<const Place> left;
  // Whether the frame below those that are resumed makes a call.
  bool calls_from_below = false;
  // What that frame's position must imply, if it makes a call or is returned to.
  Token implied_below = kUntouched;

  // How many frames that were there take part.
  size_t reach() const { return resumed.size() + (calls_from_below ? 1 : 0); }
  // How many of them return: all that are resumed, or all but the lowest.
  size_t ended() const { return resumed.size() - (calls_from_below || left.empty() ? 0 : 1); }
};

// How many frames at the bottom a checkpoint confirms. They are still the same calls after it.
inline size_t ConfirmedFrames(std::span<const Frame> stack, std::span<const Frame> next) {
  return std::ranges::mismatch(stack, next, {}, &Frame::method, &Frame::method).in1 - stack.begin();
}

// The stack holds a frame during its Inherit, its Enter and its Exit.
struct FlowVisitor {
  // A frame shows itself that was entered before the recording began.
  void Inherit(const Frame& /*frame*/) {}
  // The call site is the position of the frame below.
  void Enter(const Path& /*path*/) {}
  // The path ran, but for its first `skip` instructions.
  void Run(Token /*token*/, uint32_t /*skip*/) {}

  // Comes before each of the next five, with the numbers as they are stored.
  void Operand(Token /*token*/, ClassId /*class_id*/, uint32_t /*length*/) {}
  void CallReceiver(Token /*token*/, ClassId /*class_id*/) {}  // kNone for null
  void EntryReceiver(Token /*token*/, ClassId /*class_id*/) {}
  void Allocation(Token /*token*/, ClassId /*class_id*/, uint32_t /*length*/) {}
  void Outcome(Token /*token*/, bool /*taken*/) {}
  void SwitchKey(Token /*token*/, int32_t /*key*/) {}

  void Throw(Token /*token*/, bool /*caught*/) {}
  void Exit(const Frame& /*frame*/, bool /*by_exception*/) {}
  // The word makes no sense here, and is skipped.
  void Fault(uint32_t /*word*/) {}
};

// What is wrong with a word that a visitor got as a Fault, and the number in it.
inline std::pair<const char*, uint32_t> DescribeFault(uint32_t word) {
  return {IsOperand(word) ? "an operand follows no token that takes one"
                          : "a token is in no flow table",
          word & kMaxToken};
}

// Gives the visitor the events for the operands of a path.
template <typename Visitor>
void VisitOperands(const Path& path, Token token, ClassId first, uint32_t second,
                   Visitor& visitor) {
  visitor.Operand(token, first, second);
  if constexpr (std::derived_from<Visitor, FlowVisitor>) {
    const auto number = static_cast<uint32_t>(first);
    if (path.has_call_receiver()) return visitor.CallReceiver(token, first);
    if (path.allocates()) return visitor.Allocation(token, first, second);
    if (path.has_entry_receiver()) return visitor.EntryReceiver(token, first);
    if (path.has_outcome()) return visitor.Outcome(token, number != 0);
    visitor.SwitchKey(token, static_cast<int32_t>(number << 16 | second));
  }
}

class FlowDecoder {
 public:
  // Far beyond what a JVM stack holds. Deeper entries are faults.
  static constexpr size_t kMaxDepth = 1U << 25;

  // All that a checkpoint needs to let decoding start in the middle of a thread.
  struct State {
    std::vector<Frame> stack;
    Token awaiting_operands = 0;
    uint32_t first_operand = 0;  // as a word

    // Whether a new decoder would do as well.
    bool idle() const { return stack.empty() && awaiting_operands == 0; }
    // Whether each of its tokens is in a table of its method.
    bool IsIn(const FlowTables& tables) const;
    // Where a decoder would stand that had been fed only the entries and exits.
    State ReducedToCalls(const FlowTables& tables) const;
  };

  explicit FlowDecoder(const FlowTables& tables) : tables_(&tables) {}

  const std::vector<Frame>& stack() const { return state_.stack; }
  const State& state() const { return state_; }
  // The path whose operands are yet to come; else 0.
  Token unfinished_path() const { return state_.awaiting_operands; }
  bool idle() const { return state_.idle(); }
  // Every token in `state` must be in the tables.
  void Restore(State state);

  // Whether the words that have this effect would do here just what it says.
  bool Suits(const StackEffect& effect) const {
    return state_.awaiting_operands == 0 && Suits(effect, state_.stack);
  }
  // Moves on as if it had been fed those words, which must suit it.
  void Apply(const StackEffect& effect) {
    std::vector<Frame>& stack = state_.stack;
    stack.erase(stack.end() - std::ssize(effect.resumed), stack.end());
    for (const auto [method, token, implied] : effect.left)
      stack.push_back({MethodId{method}, token, false, implied});
  }

  template <typename Visitor>
  void Feed(std::span<const uint32_t> words, Visitor& visitor) {
    for (const uint32_t word : words) Feed(word, visitor);
  }

  template <typename Visitor>
  void Feed(uint32_t word, Visitor& visitor) {
    if (IsOperand(word)) return FeedOperand(word, visitor);
    const Token token = word & kMaxToken;
    const Path* path = tables_->Find(token);
    if (path == nullptr || state_.stack.size() >= kMaxDepth) return visitor.Fault(word);
    const auto kind = static_cast<WordKind>(word >> kTokenBits);
    if (kind != WordKind::kPath) return FeedRare(kind, token, *path, visitor);
    if (AwaitsOtherThan(*path)) [[unlikely]] {
      PassUntracedCalls(path, /*until=*/0, visitor);
    }
    Arrive(token, *path, visitor);
    for (bool goes_on = EndPath(token, *path, visitor); goes_on;) goes_on = RunImplied(visitor);
  }

  // Ends the frames that a finished thread left behind.
  template <typename Visitor>
  void Unwind(Visitor& visitor) {
    while (!state_.stack.empty()) Pop(/*by_exception=*/true, visitor);
  }

 private:
  friend class FlowWalker;  // applies many effects in a row

  static bool Suits(const StackEffect& effect, std::span<const Frame> stack) {
    const size_t count = effect.resumed.size();
    if (stack.size() < count || stack.size() >= kMaxDepth / 2) return false;
    const Frame* const top = stack.data() + stack.size();
    const auto difference = [&, resumed = effect.resumed.data()](size_t i) {
      const Frame& frame = *(top - 1 - i);
      return (static_cast<uint64_t>(frame.method) ^ resumed[i].method) |
             (frame.implied ^ resumed[i].implied) | frame.reached;
    };
    uint64_t differences = 0;
    size_t at = 0;
    if (stack.size() >= StackEffect::kReadAtOnce) {
#pragma GCC unroll 8
      for (; at < StackEffect::kReadAtOnce; ++at) differences |= difference(at) * (at < count);
    }
    for (; at < count; ++at) differences |= difference(at);
    const Frame below = stack.size() == count ? Frame() : *(top - 1 - count);
    differences |= uint64_t{below.implied ^ effect.implied_below} *
                   (effect.implied_below != StackEffect::kUntouched);
    return (differences | below.reached) == 0;
  }

  // The path that runs when a method with this selector returns to `frame`; 0 if that has a word.
  Token ImpliedAfter(Selector callee, const Frame& frame) const {
    return frame.implied != 0 && (*tables_)[frame.last].selector == callee ? frame.implied : 0;
  }
  bool AwaitsCallee() const { return !state_.stack.empty() && state_.stack.back().implied != 0; }
  bool IsInterrupted() const {
    return !state_.stack.empty() && state_.stack.back().reached &&
           (*tables_)[state_.stack.back().last].implied == 0;
  }
  bool AwaitsOtherThan(const Path& path) const {
    return AwaitsCallee() &&
           (!path.enters() || ImpliedAfter(path.method_selector, state_.stack.back()) == 0);
  }
  // How many implied paths would bring the thread to a call of that method; 0 if none do.
  size_t PathsToCallOf(Selector callee) const;
  bool IsInUntracedCall(const Path& entry, uint32_t operand) const;
  size_t FramesOf(MethodId method) const;
  // How many frames there are up to that one of a method; 0 if it has not been entered.
  size_t DepthOf(MethodId method, size_t frames) const;

  // The top frame has run the path. Gives whether an implied one follows.
  template <typename Visitor>
  bool EndPath(Token token, const Path& path, Visitor& visitor) {
    if (path.operands != Operands::kNone) {
      state_.awaiting_operands = token;
      state_.first_operand = 0;
    }
    if (!path.returns()) return false;
    return Pop(/*by_exception=*/false, visitor) &&
           ImpliedAfter(path.method_selector, state_.stack.back()) != 0;
  }

  template <typename Visitor>
  bool RunImplied(Visitor& visitor) {
    Frame& frame = state_.stack.back();
    const Token token = frame.implied;
    const Path& path = (*tables_)[token];
    frame = {path.method, token, false, path.implied_token()};
    visitor.Run(token, 0);
    return EndPath(token, path, visitor);
  }

  // The top frame's callee has no word, and another has come: that of `next`, or else an operand.
  // Unless it enters a method that runs within the call, the callee was untraced and has returned.
  template <typename Visitor>
  [[gnu::noinline]] void PassUntracedCalls(const Path* next, Token until, Visitor& visitor) {
    const bool enters = next != nullptr && next->enters();
    for (size_t paths = enters ? PathsToCallOf(next->method_selector) : SIZE_MAX; paths > 0;
         --paths) {
      const Path& path = (*tables_)[state_.stack.back().implied];
      RunImplied(visitor);
      if (!AwaitsCallee() || path.operands != Operands::kNone || state_.stack.back().last == until)
        break;
    }
  }

  // Goes on to the untraced call that the operand names, which no return of its callees will end.
  template <typename Visitor>
  [[gnu::noinline]] void StandInUntracedCall(const Path& entry, uint32_t operand,
                                             Visitor& visitor) {
    while (AwaitsCallee() && !IsInUntracedCall(entry, operand)) RunImplied(visitor);
    if (!AwaitsCallee()) return;
    state_.stack.back().implied = 0;
    state_.stack.back().reached = true;
  }

  // Brings the frame that an exception from outside has hit to the top. The return just before it
  // implies paths only as far as that frame had come.
  template <typename Visitor>
  [[gnu::noinline]] void StandWhereStopped(const Path& of_method, FramePlace place, Token returned,
                                           Visitor& visitor) {
    std::vector<Frame>& stack = state_.stack;
    const Path* const path = tables_->Find(returned);
    if (path != nullptr) {
      if (AwaitsOtherThan(*path)) PassUntracedCalls(path, /*until=*/0, visitor);
      Arrive(returned, *path, visitor);
    }
    const size_t depth = DepthOf(of_method.method, place.frames);
    // A constructor that is hit in its call to super cannot say so.
    const auto may_run_on = [&] {
      const Frame& top = stack.back();
      if (stack.size() != depth) return !(*tables_)[top.last].calls_unguarded();
      return top.last != of_method.first_token + place.node && !(*tables_)[top.implied].returns();
    };
    bool goes_on = path != nullptr && stack.size() != depth && EndPath(returned, *path, visitor);
    while (goes_on && may_run_on()) goes_on = RunImplied(visitor);
    state_.awaiting_operands = 0;
    while (depth > 0 && stack.size() > depth) Pop(/*by_exception=*/true, visitor);
    if (depth > 0) return;
    stack.push_back({of_method.method, of_method.entry_token(), false});
    visitor.Enter((*tables_)[of_method.entry_token()]);
  }

  // Moves the right frame to the end of `path`, after entering it or dropping those above it.
  template <typename Visitor>
  void Arrive(Token token, const Path& path, Visitor& visitor) {
    std::vector<Frame>& stack = state_.stack;
    uint32_t skip = 0;
    if (IsInterrupted() && tables_->StartsWith(token, stack.back().last)) {
      skip = (*tables_)[stack.back().last].instructions;
    } else if (path.enters()) {
      stack.push_back({path.method, path.entry_token(), false});
      visitor.Enter(path);
    } else if (!PopTo([&](const Frame& frame) { return frame.method == path.method; }, visitor)) {
      stack.push_back({path.method, token, false});
      if constexpr (std::derived_from<Visitor, FlowVisitor>) visitor.Inherit(stack.back());
    }
    stack.back() = {path.method, token, false, path.implied_token()};
    if (path.instructions > skip) visitor.Run(token, skip);
  }

  template <typename Visitor>
  void FeedRare(WordKind kind, Token token, const Path& path, Visitor& visitor) {
    std::vector<Frame>& stack = state_.stack;
    const uint32_t word = MakeWord(kind, token);
    if (word == StoppedWord(path.first_token) ||
        (tables_->implies_paths() && word == InUntracedCallWord(path.first_token))) {
      state_.awaiting_operands = token;
      state_.first_operand = 0;
      return;
    }
    // The path to a call was recorded before the call ran, and that to an allocation after it.
    const auto in_call = [&](const Frame& frame) { return frame.last == token; };
    bool recorded = path.calls() ? PopTo(in_call, visitor)
                                 : kind != WordKind::kReached && !stack.empty() &&
                                       path.operands != Operands::kNone && !path.enters() &&
                                       in_call(stack.back());
    // Such a word only tells that the frame is on top, or is out of date.
    if (!recorded && kind == WordKind::kReached && path.implied != 0) return;
    if (!recorded && path.instructions != 0 && AwaitsOtherThan(path)) {
      PassUntracedCalls(&path, /*until=*/token, visitor);
      recorded = path.calls() && !stack.empty() && in_call(stack.back());
    }
    if (!recorded) Arrive(token, path, visitor);
    if (recorded) stack.back().implied = path.implied_token();
    stack.back().reached = kind == WordKind::kReached && !recorded;
    if (kind == WordKind::kReached) return;
    visitor.Throw(token, kind == WordKind::kCaught);
    if (kind == WordKind::kCaught) {
      stack.back() = {path.method, path.entry_token()};
      return;
    }
    Pop(/*by_exception=*/true, visitor);
    while ((path.flags & FlowNode::kConstructor) != 0 && !stack.empty() &&
           (*tables_)[stack.back().last].calls_unguarded()) {
      Pop(/*by_exception=*/true, visitor);
    }
  }

  template <typename Visitor>
  void FeedOperand(uint32_t word, Visitor& visitor) {
    if (state_.awaiting_operands == 0 && AwaitsCallee()) [[unlikely]] {
      PassUntracedCalls(nullptr, /*until=*/0, visitor);
    }
    const Token token = state_.awaiting_operands;
    if (token == 0) return visitor.Fault(word);
    uint32_t length = 0;
    const Path& path = (*tables_)[token];
    if (path.operands == Operands::kNone) [[unlikely]] {
      if (path.returns() && state_.first_operand == 0) {
        state_.first_operand = word;
        return;
      }
      state_.awaiting_operands = 0;
      if (!path.returns()) return StandInUntracedCall(path, word, visitor);
      return StandWhereStopped(path, FramePlaceOf(state_.first_operand), word & kMaxToken, visitor);
    }
    if (OperandWords(path.operands) == 2) {
      if (state_.first_operand == 0) {
        state_.first_operand = word;
        return;
      }
      length = std::exchange(word, state_.first_operand) & ~kOperandBit;
    }
    state_.awaiting_operands = 0;
    VisitOperands(path, token, ClassId{word & ~kOperandBit}, length, visitor);
  }

  // Frames above the one that goes on were ended by an exception that they could not record.
  template <typename Predicate, typename Visitor>
  bool PopTo(Predicate matches, Visitor& visitor) {
    size_t depth = state_.stack.size();
    while (depth > 0 && !matches(state_.stack[depth - 1])) --depth;
    if (depth == 0) return false;
    while (state_.stack.size() > depth) Pop(/*by_exception=*/true, visitor);
    return true;
  }

  // Gives whether the frame that is now on top made the call, and so may go on.
  template <typename Visitor>
  bool Pop(bool by_exception, Visitor& visitor) {
    visitor.Exit(state_.stack.back(), by_exception);
    state_.stack.pop_back();
    if (state_.stack.empty()) return false;
    Frame& below = state_.stack.back();
    if (!below.reached) return true;
    below.implied = (*tables_)[below.last].implied_token();
    below.reached = below.implied == 0;
    return false;
  }

  const FlowTables* tables_;
  State state_;
};

}  // namespace startrail
