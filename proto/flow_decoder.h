// Turns one thread's flow words into entries, paths and exits, and keeps its call stack.
//
//   FlowDecoder decoder(tables);
//   for (uint32_t word : words) decoder.Feed(word, visitor);
//
// A visitor has these members. The stack holds a frame during its Enter and its Exit.
//   void Enter(const Path& path);
//   void Run(Token token, uint32_t skip);  // the path ran, but for its first `skip` instructions
//   void Operand(Token token, ClassId class_id, uint32_t length);  // see Operands
//   void Throw(Token token, bool caught);
//   void Exit(const Frame& frame, bool by_exception);
//   void Fault(uint32_t word);             // the word makes no sense here, and is skipped
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "proto/flow/flow.h"

namespace startrail {

struct Frame {
  MethodId method = MethodId::kNone;
  Token last = 0;        // the frame's position
  bool reached = false;  // `last` came from a kReached word
};

class FlowDecoder {
 public:
  // Far beyond what a JVM stack holds. Deeper entries are faults.
  static constexpr size_t kMaxDepth = 1U << 25;

  // All that a checkpoint needs to let decoding start in the middle of a thread.
  struct State {
    std::vector<Frame> stack;
    Token awaiting_operands = 0;
    uint32_t first_operand = 0;  // as a word
  };

  explicit FlowDecoder(const FlowTables& tables) : tables_(&tables) {}

  const std::vector<Frame>& stack() const { return state_.stack; }
  const State& state() const { return state_; }
  // Every token in `state` must be in the tables.
  void Restore(State state) { state_ = std::move(state); }

  template <typename Visitor>
  void Feed(uint32_t word, Visitor& visitor) {
    if ((word & kOperandBit) != 0) return FeedOperand(word, visitor);
    const Token token = word & kMaxToken;
    const Path* path = tables_->Find(token);
    if (path == nullptr || state_.stack.size() >= kMaxDepth) return visitor.Fault(word);
    const auto kind = static_cast<WordKind>(word >> kTokenBits);
    if (kind != WordKind::kPath) return FeedRare(kind, token, *path, visitor);
    Arrive(token, *path, visitor);
    if (path->operands != Operands::kNone) {
      state_.awaiting_operands = token;
      state_.first_operand = 0;
    }
    if ((path->flags & FlowNode::kLeaves) != 0) Pop(/*by_exception=*/false, visitor);
  }

  // Ends the frames that a finished thread left behind.
  template <typename Visitor>
  void Unwind(Visitor& visitor) {
    while (!state_.stack.empty()) Pop(/*by_exception=*/true, visitor);
  }

 private:
  // Moves the right frame to the end of `path`, after entering it or dropping those above it.
  template <typename Visitor>
  void Arrive(Token token, const Path& path, Visitor& visitor) {
    std::vector<Frame>& stack = state_.stack;
    uint32_t skip = 0;
    if (!stack.empty() && stack.back().reached && tables_->StartsWith(token, stack.back().last)) {
      skip = (*tables_)[stack.back().last].instructions;
    } else if ((path.flags & FlowNode::kEnters) != 0) {
      stack.push_back({path.method, path.first_token + kEntryNode, false});
      visitor.Enter(path);
    } else if (stack.empty() || stack.back().method != path.method) {
      const auto same_method = [&](const Frame& frame) { return frame.method == path.method; };
      // Otherwise the frame was entered before the recording began.
      if (!PopTo(same_method, visitor)) stack.push_back({path.method, token, false});
    }
    stack.back().last = token;
    stack.back().reached = false;
    if (path.instructions > skip) visitor.Run(token, skip);
  }

  template <typename Visitor>
  void FeedRare(WordKind kind, Token token, const Path& path, Visitor& visitor) {
    std::vector<Frame>& stack = state_.stack;
    // The path to a call was recorded before the call ran, and that to an allocation after it.
    const auto in_call = [&](const Frame& frame) { return frame.last == token; };
    const bool recorded = (path.flags & FlowNode::kCalls) != 0
                              ? PopTo(in_call, visitor)
                              : kind != WordKind::kReached && !stack.empty() &&
                                    path.operands != Operands::kNone &&
                                    (path.flags & FlowNode::kEnters) == 0 && in_call(stack.back());
    if (!recorded) Arrive(token, path, visitor);
    stack.back().reached = kind == WordKind::kReached && !recorded;
    if (kind == WordKind::kReached) return;
    visitor.Throw(token, kind == WordKind::kCaught);
    if (kind == WordKind::kCaught) {
      stack.back().last = path.first_token + kEntryNode;
      return;
    }
    Pop(/*by_exception=*/true, visitor);
    while ((path.flags & FlowNode::kConstructor) != 0 && !stack.empty() &&
           ((*tables_)[stack.back().last].flags & FlowNode::kUnguardedCall) != 0) {
      Pop(/*by_exception=*/true, visitor);
    }
  }

  template <typename Visitor>
  void FeedOperand(uint32_t word, Visitor& visitor) {
    const Token token = state_.awaiting_operands;
    if (token == 0) return visitor.Fault(word);
    uint32_t length = 0;
    const Operands operands = (*tables_)[token].operands;
    if (operands == Operands::kArray || operands == Operands::kSwitchKey) {
      if (state_.first_operand == 0) {
        state_.first_operand = word;
        return;
      }
      length = std::exchange(word, state_.first_operand) & ~kOperandBit;
    }
    state_.awaiting_operands = 0;
    visitor.Operand(token, static_cast<ClassId>(word & ~kOperandBit), length);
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

  template <typename Visitor>
  void Pop(bool by_exception, Visitor& visitor) {
    visitor.Exit(state_.stack.back(), by_exception);
    state_.stack.pop_back();
  }

  const FlowTables* tables_;
  State state_;
};

}  // namespace startrail
