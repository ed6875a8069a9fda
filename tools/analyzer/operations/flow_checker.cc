#include "tools/analyzer/operations/flow_checker.h"

#include <algorithm>
#include <utility>

namespace startrail {

FlowRules::FlowRules(const TraceView& trace)
    : program(trace.program),
      has_stacks(HasCallStacks(trace.header.schema)),
      has_instructions(IsRecorded(trace.header.schema, "InstructionStart")),
      stepped(trace.header.engine == "step") {}

void FlowChecker::OnEnter(MethodId /*method*/) {
  ExpectNoOperand();
  in_step_ = true;
  positions_.resize(decoder_.stack().size() - 1);
  positions_.push_back({Position::kEntered});
}

void FlowChecker::OnExit(MethodId method, bool by_exception) {
  const Position position = Top();
  positions_.pop_back();
  if (!rules_.has_stacks || after_gap_) return;
  const Path& last = program_.tables()[decoder_.stack().back().last];
  if (!by_exception) return CheckReturn(method, position, last.instructions);
  // An opaque method leaves no word when it throws.
  if (position.state != Position::kUnwinding && !last.calls_unguarded() &&
      !rules_.untraced.contains(method) && program_.CodeOf(method) != nullptr) {
    breaks_.Add("an entry has no exit, though its caller goes on", [&] { return Where(method); });
  }
}

void FlowChecker::CheckReturn(MethodId method, Position position, uint32_t last_instructions) {
  if (!rules_.has_instructions || position.state == Position::kUnknown) return;
  if (position.state != Position::kAfter) {
    if (rules_.untraced.contains(method) || program_.CodeOf(method) == nullptr) return;
    if (rules_.stepped) {
      ++rules_.frames_without_steps;
      return;
    }
  } else {
    if (last_instructions != 0) return;  // ShapeOf has checked it
    // The path that set this position has code.
    if (program_.CodeOf(method)->instructions[position.index].kind() == OpcodeKind::kReturn) return;
  }
  breaks_.Add("a method returns without a return instruction", [&] { return Where(method); });
}

void FlowChecker::OnPath(Token token, uint32_t skip) {
  ExpectNoOperand();
  CheckPath(token, skip, Top());
}

void FlowChecker::CheckPath(Token token, uint32_t skip, Position& position) {
  PathShape& shape = Shape(token);
  const Position before = std::exchange(
      position, {shape.code == nullptr ? Position::kUnknown : Position::kAfter, shape.last});
  if (shape.code == nullptr || skip != 0 || after_gap_) return;
  if (before.state == Position::kAfter && before.index + 1 == shape.follows) return;
  const char* fault = nullptr;
  if (before.state == Position::kAfter && !CanFollow(*shape.code, before.index, shape.first)) {
    fault = "a path does not continue where its frame stood";
  } else if (before.state == Position::kEntered && shape.first != 0) {
    fault = "a method starts past its first instruction";
  } else if (before.state == Position::kCaught &&
             !CanCatch(*shape.code, before.index, shape.first)) {
    fault = "an exception is caught where there is no handler for it";
  }
  if (fault == nullptr && before.state == Position::kAfter) shape.follows = before.index + 1;
  if (fault == nullptr) return;
  breaks_.Add(fault, [&] {
    return Where(program_.tables()[token].method, shape.first) + ", after offset " +
           std::to_string(shape.code->instructions[before.index].offset);
  });
}

void FlowChecker::OnOperand(Token token, ClassId class_id, uint32_t /*length*/) {
  unserved_ = 0;
  if (program_.tables().Outline(token).has_class != 0) CheckClass(token, class_id);
}

void FlowChecker::CheckClass(Token token, ClassId class_id) {
  rules_.shapes.GrowTo(token + 1);
  PathShape& shape = rules_.shapes[token];
  if (class_id == shape.known_class && class_id != ClassId::kNone) return;
  const Path& path = program_.tables()[token];
  if (program_.Class(class_id).known) {
    shape.known_class = class_id;
  } else if (path.allocates() || class_id != ClassId::kNone) {
    faults_.Add("an operand names a Class that was not described before",
                [&] { return Where(path.method); });
  }
}

// A segment that was sound is so again, if its frames stand where they stood then.
bool FlowChecker::TakeStretch(const Stretch& stretch) {
  if (!rules_.has_stacks || !in_step_ || after_gap_ || positions_.size() != stretch.depth) {
    return false;
  }
  unserved_ = 0;
  const auto resumed = positions_.end() - std::ssize(stretch.effect.resumed);
  if (!stretch.cached()) {
    CheckSteps(stretch.steps());
    return true;
  }
  std::vector<Position>& sound = rules_.sound_segments.Of(stretch);
  const size_t below = resumed - positions_.begin();
  if (!sound.empty() && std::equal(resumed, positions_.end(), sound.begin())) {
    positions_.resize(below + stretch.effect.left.size());
    std::copy_n(sound.end() - std::ssize(stretch.effect.left), stretch.effect.left.size(),
                positions_.data() + below);
    return true;
  }
  const auto findings = [&] {
    return faults_.count() + breaks_.count() + rules_.frames_without_steps;
  };
  const uint64_t found_before = findings();
  sound.assign(resumed, positions_.end());
  CheckSteps(stretch.steps());
  sound.emplace_back();
  sound.insert(sound.end(), positions_.data() + below, positions_.data() + positions_.size());
  if (findings() != found_before) sound.clear();
  return true;
}

void FlowChecker::CheckSteps(std::span<const Step> steps) {
  for (const Step& step : steps) {
    if (step.enters != 0) positions_.push_back({Position::kEntered});
    if (step.instructions != 0) CheckPath(step.token, 0, positions_.back());
    if (step.returns != 0) {
      CheckReturn(MethodId{step.method}, positions_.back(), step.instructions);
      positions_.pop_back();
    }
    if (step.has_class != 0) CheckClass(step.token, ClassId{step.operand});
  }
}

void FlowChecker::OnThrow(Token token, bool caught) {
  Position& position = Top();
  const Path& path = program_.tables()[token];
  const MethodCode* code =
      caught && rules_.has_instructions ? program_.CodeOf(path.method) : nullptr;
  int index = code == nullptr ? -1 : IndexAt(code->instructions, path.offset);
  // A token without instructions, as the step engine's is, leaves the frame where it stood.
  if (index >= 0 && path.instructions == 0) {
    index = position.state == Position::kAfter ? position.index : -1;
  }
  if (index >= 0) {
    position = {Position::kCaught, static_cast<uint16_t>(index)};
  } else {
    position = {caught ? Position::kUnknown : Position::kUnwinding};
  }
}

void FlowChecker::OnRestart(const FlowDecoder::State* checkpoint) {
  const auto same = [](const Frame& a, const Frame& b) {
    return a.last == b.last && a.reached == b.reached;
  };
  // A window that may open again ends every stack as it closes.
  if (rules_.window_is_closed) in_step_ = false;
  if (checkpoint != nullptr && in_step_ && !after_gap_) {
    if (std::ranges::equal(checkpoint->stack, decoder_.stack(), same)) return;
    breaks_.Add("a checkpoint disagrees with the flow before it",
                [&] { return "thread " + program_.Thread(thread_).name; });
  }
  after_gap_ = checkpoint == nullptr;
  positions_.assign(after_gap_ ? 0 : checkpoint->stack.size(), Position());
}

FramePosition& FlowChecker::Top() {
  const std::vector<Frame>& stack = decoder_.stack();
  if (positions_.size() == stack.size()) return positions_.back();
  positions_.resize(stack.size());
  if (!rules_.has_stacks || after_gap_) return positions_.back();
  // Only the bottom of a stack can have been entered before the recording began.
  if (stack.size() == 1) {
    ++frames_without_entry_;
  } else {
    breaks_.Add("a method runs without an entry", [&] { return Where(stack.back().method); });
  }
  return positions_.back();
}

void FlowChecker::ExpectNoOperand() {
  const Token awaiting = decoder_.unfinished_path();
  if (awaiting == 0 || std::exchange(unserved_, awaiting) == awaiting) return;
  breaks_.Add("a token lacks its operand",
              [&] { return Where(program_.tables()[awaiting].method); });
}

PathShape& FlowChecker::Shape(Token token) {
  rules_.shapes.GrowTo(token + 1);
  PathShape& shape = rules_.shapes[token];
  if (shape.code != nullptr || shape.fault != nullptr) return shape;
  shape = ShapeOf(program_, token);
  if (shape.fault != nullptr) {
    faults_.Add(shape.fault, [&] {
      return Where(program_.tables()[token].method, shape.code == nullptr ? -1 : shape.last);
    });
  }
  return shape;
}

std::string FlowChecker::Where(MethodId method, int index) const {
  std::string where = program_.FullName(method);
  if (index >= 0) {
    where += " at offset " + std::to_string(program_.CodeOf(method)->instructions[index].offset);
  }
  return where + " on thread " + program_.Thread(thread_).name;
}

}  // namespace startrail
