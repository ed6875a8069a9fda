// Checks that one thread's flow is something that the program's bytecode could have done.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <unordered_set>
#include <vector>

#include "base/sparse_array.h"
#include "proto/flow/flow_walker.h"
#include "tools/analyzer/model/problems.h"
#include "tools/analyzer/operation.h"
#include "tools/analyzer/operations/control_flow.h"

namespace startrail {

struct FramePosition {
  enum State : uint8_t { kUnknown, kEntered, kAfter, kCaught, kUnwinding };

  bool operator==(const FramePosition&) const = default;

  State state = kUnknown;
  uint16_t index = 0;  // of the instruction that ran or threw
};

// What the checkers of all threads share.
struct FlowRules {
  explicit FlowRules(const TraceView& trace);

  const Program& program;
  bool has_stacks;
  bool has_instructions;
  bool stepped;  // SingleStep hides all instructions of some frames
  bool window_is_closed = false;
  uint64_t frames_without_steps = 0;
  std::unordered_set<MethodId> untraced;  // these may have just entries and exits
  SparseArray<PathShape> shapes;          // by token, once seen
  // The positions of its resumed frames, one more so that it is not empty, and those that it left.
  SegmentNotes<std::vector<FramePosition>> sound_segments;
};

class FlowChecker : public Shard {
 public:
  FlowChecker(FlowRules& rules, ThreadId thread, const FlowDecoder& decoder)
      : rules_(rules), program_(rules.program), thread_(thread), decoder_(decoder) {}

  void OnEnter(MethodId method) override;
  void OnExit(MethodId method, bool by_exception) override;
  void OnPath(Token token, uint32_t skip) override;
  void OnOperand(Token token, ClassId class_id, uint32_t length) override;
  void OnThrow(Token token, bool caught) override;
  bool TakeStretch(const Stretch& stretch) override;
  void OnRestart(const FlowDecoder::State* checkpoint) override;

 protected:
  // Faults of the tables, whatever was recorded.
  const Problems& faults() const { return faults_; }
  // Breaks in the flow, which lost words would explain.
  const Problems& breaks() const { return breaks_; }
  uint64_t frames_without_entry() const { return frames_without_entry_; }

 private:
  using Position = FramePosition;

  void CheckSteps(std::span<const Step> steps);
  void CheckPath(Token token, uint32_t skip, Position& position);
  void CheckReturn(MethodId method, Position position, uint32_t last_instructions);
  void CheckClass(Token token, ClassId class_id);
  // The position of the decoder's top frame.
  Position& Top();
  void ExpectNoOperand();
  PathShape& Shape(Token token);
  std::string Where(MethodId method, int index = -1) const;

  FlowRules& rules_;
  const Program& program_;
  ThreadId thread_;
  const FlowDecoder& decoder_;
  std::vector<Position> positions_;  // one for each frame
  bool in_step_ = false;             // the stack is known from the flow itself
  bool after_gap_ = false;           // it is not known at all
  Token unserved_ = 0;               // a token already reported to lack its operand
  Problems faults_;
  Problems breaks_;
  uint64_t frames_without_entry_ = 0;
};

}  // namespace startrail
