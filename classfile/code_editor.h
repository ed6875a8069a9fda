// Copies a method's code with new code between its instructions, and moves its handlers, frames and
// debug tables along. The caller goes through the instructions in order:
//
//   CodeEditor editor(body, pool);
//   for (size_t i = 0; i < body.code.instructions.size(); ++i) {
//     editor.Begin(i);   // code from here on has the instruction's line and handlers
//     editor.Target(i);  // jumps land here
//     editor.Copy(i);
//   }
//   absl::StatusOr<std::string> code_attribute = editor.Finish();
//
// The original locals keep their numbers, which NullPointerException messages show.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "classfile/assembler.h"
#include "classfile/method_body.h"

namespace startrail {

class CodeEditor : public Assembler {
 public:
  CodeEditor(const MethodBody& body, ConstantPool& pool);

  void Begin(size_t index) { Bind(LabelOf(index, kBegin)); }
  // Exceptions for the handlers at this instruction land here, instead of at Target.
  void HandlerEntry(size_t index);
  void Target(size_t index) {
    Bind(TargetLabel(index));
    if (const StackFrame* frame = body_.DeclaredAt(index)) DeclareFrame(*frame);
  }
  void Copy(size_t index);
  // In place of Copy, for a switch or a jump that is to lead elsewhere.
  void CopyJump(size_t index, absl::FunctionRef<Label(size_t target)> label_of);
  // In place of Copy, for an instruction that does not jump and is not the last.
  void Replace(size_t index, Opcode opcode) {
    Bind(LabelOf(index, kInstruction));
    Op(opcode);
  }
  static Label TargetLabel(size_t index) { return LabelOf(index, kTarget); }

  // Adds a local that every frame from here on has, so it must be stored before the next one.
  uint32_t AddLocal(const SlotType& type);
  // The first of some locals that hold a value only briefly. Call it after AddLocal.
  uint32_t ScratchLocals(uint32_t slots);
  // Added code may use this many slots above the original stack.
  void ReserveStack(uint32_t slots) { extra_stack_ = std::max(extra_stack_, slots); }

  // Declares the frame here. `scratch` is what the first scratch local holds.
  void DeclareFrame(const StackFrame& frame, const SlotType& scratch = {});
  // The original frame before an instruction, or an empty one if the method uses none.
  StackFrame FrameAt(size_t index) const;
  // Adds a handler for any exception. An inner one comes before the method's own, else after.
  void CatchAny(Label start, Label end, Label handler, bool inner);
  // Adds an inner handler for one class of exception.
  void Catch(Label start, Label end, Label handler, std::string_view type) {
    inner_handlers_.push_back({start, end, handler, pool_.AddClass(type)});
  }

  // The new Code attribute. Fails with ResourceExhausted past a limit of the class file format.
  absl::StatusOr<std::string> Finish();
  // These hold after Finish.
  uint32_t NewOffset(size_t index) const { return new_offsets_[index]; }
  uint32_t code_length() const { return new_offsets_.back(); }

 private:
  // Each instruction has a label for each of these, as has the end of the code.
  enum Place : uint8_t { kBegin, kTarget, kInstruction, kPlaces };
  static Label LabelOf(size_t index, Place place) {
    return static_cast<Label>(index * kPlaces + place);
  }
  struct Handler {
    Label start, end, handler;
    uint16_t catch_type;
  };

  void Extend(StackFrame& frame, const SlotType& scratch) const;
  absl::Status WriteHandlers(std::string& out) const;
  std::string WriteFrames();
  // The new offset for a debug table's offset.
  uint32_t Relocate(uint32_t offset) const {
    return offset < relocated_.size() ? relocated_[offset] : kMaxU2;
  }
  void FindNewOffsets(uint32_t code_length);
  void WriteAttributes(std::string& out);
  void RelocateDebugTable(std::span<char> table, bool has_ranges) const;

  const MethodBody& body_;
  ConstantPool& pool_;
  absl::flat_hash_map<size_t, Label> handler_entries_;
  SlotTypes added_locals_;
  uint32_t scratch_slots_ = 0;
  uint32_t extra_stack_ = 0;
  std::vector<std::pair<Label, StackFrame>> frames_;
  absl::InlinedVector<std::pair<Label, uint32_t>, 16> after_branches_;
  absl::InlinedVector<Handler, 8> inner_handlers_;
  absl::InlinedVector<Handler, 2> outer_handlers_;
  std::vector<uint32_t> new_offsets_;
  std::vector<uint16_t> relocated_;  // by original offset
};

}  // namespace startrail
