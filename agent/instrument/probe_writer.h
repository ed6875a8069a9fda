// A code editor that knows how to write probes and keep the position local.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "agent/instrument/path_plan.h"
#include "agent/instrument/probe_calls.h"
#include "classfile/code_editor.h"

namespace startrail {

// C2 loses the stores of probes that are inlined in such a method.
bool ChangesCurrentThread(const MethodBody& body);

class ProbeWriter : public CodeEditor {
 public:
  ProbeWriter(const MethodBody& body, ConstantPool& pool, MethodId method, Token first_token);

  void Call(ProbeCall call);
  void GetField(const MemberRef& field);
  void PushMethod() { PushInt(static_cast<int32_t>(method_)); }
  void PushToken(Token node) { PushInt(static_cast<int32_t>(first_token_ + node)); }

  // From here on, the position is the end of a path. It has a local only if `in_local`; else each
  // use must follow a kSet.
  void TrackPosition(bool in_local, Token node);
  void Apply(Move move) {
    if (move.kind != Move::kNone) MovePosition(move);
  }
  // `otherwise` serves in a method that has no paths.
  void PushPosition(Token otherwise);
  // Calls a probe whose last argument is the position.
  void CallAtPosition(ProbeCall call, Token otherwise = kEmptyNode) {
    PushPosition(otherwise);
    Call(call);
  }
  // What the local is known to hold, which lets a move be an increment.
  std::optional<int32_t>& known_position() { return known_; }

  // ..., object, value -> ...    `at_position`: the report comes after the path so far.
  void Report(Report report, uint16_t offset, bool at_position,
              ProbeCall call = ProbeCall::kReport);
  // ..., object -> ...
  void ReportObject(startrail::Report report, uint16_t offset, bool at_position);
  void ReportMonitorEnter(uint16_t offset);
  // ... -> ...
  void ReportNothing(startrail::Report report, uint16_t offset, bool at_position);
  bool HasClassConstants() const;
  // ... -> ..., class
  void PushClass(uint16_t constant);
  void ResolveClass(uint16_t constant);
  // Runs `probe` with a copy of the reference that lies under values of these types.
  void WithCopyUnder(std::span<const std::string_view> values, absl::FunctionRef<void()> probe);

  // Writes probes, before an instruction, that cannot make the program see a StackOverflowError.
  // The stack must be empty; `scratch` is the type of a value put aside.
  void Guard(size_t index, const SlotType& scratch, absl::FunctionRef<void()> probes);
  // The handler of such probes. It falls through, with an empty stack, after an overflow. Other
  // exceptions are thrown again, or else taken straight to the instruction `own_handler`.
  void GuardHandler(StackFrame frame, const SlotType& scratch,
                    std::optional<size_t> own_handler = std::nullopt);
  // Guards probes while the one reference on the stack waits in the first scratch local.
  void GuardHolding(size_t index, absl::FunctionRef<void(uint32_t local)> probes);
  // So that a scratch local keeps nothing alive.
  void ClearLocal(uint32_t local);

 private:
  void MovePosition(Move move);

  const MethodBody& body_;
  ConstantPool& pool_;
  MethodId method_;
  Token first_token_;
  bool changes_thread_;
  bool tracks_position_ = false;
  std::optional<uint32_t> position_local_;
  std::optional<int32_t> known_;
};

}  // namespace startrail
