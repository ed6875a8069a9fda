// Lets through only what runs while a chosen method is on the stack. To those behind the gate, the
// outermost such call is the bottom of the stack. It may also be confined to one call.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

#include "base/bounded_cache.h"
#include "proto/flow/flow_walker.h"
#include "proto/flow_decoder.h"

namespace startrail {

class CallGate {
 public:
  static constexpr size_t kClosed = SIZE_MAX;

  // One for each thread.
  struct State {
    bool open() const { return below != kClosed; }
    // The depth at which it next changes on the way down the stack.
    size_t next_below() const { return open() ? below : below_call; }

    size_t below = kClosed;       // the frames under the outermost chosen one
    bool owes_operands = false;   // to the path with which it closed
    size_t below_call = kClosed;  // the frames under the only call, while that is under way
  };

  using MethodTest = std::function<bool(MethodId)>;

  // With `only_call`, it opens for just that one of the chosen methods' calls, from 1; and with
  // `under` as well, only while one of those is on the stack too.
  CallGate(const FlowTables& tables, MethodTest chosen, uint64_t only_call = 0,
           MethodTest under = nullptr)
      : tables_(tables),
        chosen_(std::move(chosen)),
        under_(std::move(under)),
        only_call_(only_call) {}

  // Up to the only call.
  uint64_t calls() const { return calls_; }
  bool has_had_its_call() const { return only_call_ != 0 && calls_ == only_call_; }

  // For a reader that starts after the only call was entered, or must not count calls yet.
  void SkipItsCall() { calls_ = only_call_; }

  // For a thread that starts from a checkpoint.
  State StateAt(const std::vector<Frame>& stack);
  // Whether the gate may open or close within a usual stretch, which must then be fed.
  bool MayMoveIn(const Stretch& stretch, const State& state);

  template <typename Visitor>
  void Feed(std::span<const uint32_t> words, FlowDecoder& decoder, State& state, Visitor& visitor) {
    Filter<Visitor> filter{{}, *this, decoder.stack(), state, visitor};
    decoder.Feed(words, filter);
  }

 private:
  template <typename Visitor>
  struct Filter : FlowVisitor {
    void Inherit(const Frame& frame) {
      if (gate.only_call_ != 0 ? state.open() : Push(frame.method)) visitor.Inherit(frame);
    }
    void Enter(const Path& path) {
      if (Push(path.method)) visitor.Enter(path);
    }
    void Run(Token token, uint32_t skip) {
      if (state.open()) visitor.Run(token, skip);
    }
    void Operand(Token token, ClassId first, uint32_t second) {
      if (std::exchange(state.owes_operands, false) || state.open()) {
        VisitOperands(gate.tables_[token], token, first, second, visitor);
      }
    }
    void Throw(Token token, bool caught) {
      if (state.open()) visitor.Throw(token, caught);
    }
    void Exit(const Frame& frame, bool by_exception) {
      if (stack.size() - 1 == state.below_call) state.below_call = kClosed;
      if (!state.open()) return;
      visitor.Exit(frame, by_exception);
      // The operands of a path that returns come after its exit.
      if (stack.size() - 1 == state.below)
        state = {kClosed, gate.OperandsFollow(frame), state.below_call};
    }
    void Fault(uint32_t word) { visitor.Fault(word); }

    bool Push(MethodId method) {
      if (!state.open() && gate.Opens(method, stack, state)) state.below = stack.size() - 1;
      return state.open();
    }

    CallGate& gate;
    const std::vector<Frame>& stack;
    State& state;
    Visitor& visitor;
  };

  class Methods {
   public:
    explicit Methods(MethodTest test) : test_(std::move(test)) {}
    bool given() const { return test_ != nullptr; }
    bool Has(MethodId method);

   private:
    MethodTest test_;
    BoundedCache<MethodId, bool> known_;
  };

  enum class Entries : uint8_t { kUnknown, kNoneChosen, kSomeChosen };

  // For a method that has just come on top of the stack.
  bool Opens(MethodId method, const std::vector<Frame>& stack, State& state);
  bool OperandsFollow(const Frame& frame) const {
    return tables_[frame.last].returns() && tables_[frame.last].operands != Operands::kNone;
  }

  const FlowTables& tables_;
  Methods chosen_;
  Methods under_;
  uint64_t only_call_;
  uint64_t calls_ = 0;
  SegmentNotes<Entries> segments_;
};

}  // namespace startrail
