// Reads one thread's words where counters have taken most of its paths, so that no call stack can
// be kept. It gives the same totals as FlowDecoder would for all the words, in no useful order.
// docs/design/counters.md has the rules.
//
// A visitor has Run(token, path), Operand(token, path, class_id, length) and Thrown(token).
#pragma once

#include <cstdint>
#include <span>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "proto/flow/flow.h"
#include "proto/flow/words.h"

namespace startrail {

class StacklessDecoder {
 public:
  // Whether a new one would do as well.
  bool idle() const { return awaiting_operands_ == 0 && !unwinding_ && reached_.empty(); }

  template <typename Visitor>
  void Feed(std::span<const uint32_t> words, const FlowTables& tables, Visitor& visitor) {
    for (const uint32_t word : words) {
      if (IsOperand(word)) {
        FeedOperand(word, tables, visitor);
        continue;
      }
      const Token token = word & kMaxToken;
      const Path* const path = tables.Find(token);
      if (path == nullptr) continue;
      if (word != token) {
        FeedRare(static_cast<WordKind>(word >> kTokenBits), token, *path, visitor);
        continue;
      }
      visitor.Run(token, *path);
      awaiting_operands_ = path->operands != Operands::kNone ? token : 0;
      first_operand_ = 0;
      unwinding_ = false;
    }
  }

 private:
  template <typename Visitor>
  void FeedOperand(uint32_t word, const FlowTables& tables, Visitor& visitor) {
    if (awaiting_operands_ == 0) return;
    const Path& path = tables[awaiting_operands_];
    uint32_t length = 0;
    if (OperandWords(path.operands) == 2) {
      if (first_operand_ == 0) {
        first_operand_ = word;
        return;
      }
      length = std::exchange(word, first_operand_) & ~kOperandBit;
    }
    visitor.Operand(std::exchange(awaiting_operands_, 0), path, ClassId{word & ~kOperandBit},
                    length);
  }

  template <typename Visitor>
  void FeedRare(WordKind kind, Token token, const Path& path, Visitor& visitor) {
    // A path that was interrupted is counted whole when it ends.
    if (kind == WordKind::kReached) {
      if (path.instructions != 0) reached_.insert(token);
      unwinding_ = false;
      return;
    }
    // The path to a call was counted before the call ran.
    if (!path.calls()) {
      visitor.Run(token, path);
      unwinding_ &= path.instructions == 0 || reached_.contains(token);
    }
    if (!std::exchange(unwinding_, kind == WordKind::kUnwound)) visitor.Thrown(token);
  }

  Token awaiting_operands_ = 0;
  uint32_t first_operand_ = 0;  // as a word
  bool unwinding_ = false;      // an exception has just ended a frame
  // The paths whose last instruction has made the JVM run other code, which may throw.
  absl::flat_hash_set<Token> reached_;
};

}  // namespace startrail
