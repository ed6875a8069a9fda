#include "classfile/code_editor.h"

#include <algorithm>

namespace startrail {
namespace {

// For the handler of the whole method, and a few more.
constexpr size_t kUsualAddedFrames = 2;
// The size of a new Code attribute, from that of the original bytecode.
constexpr size_t kUsualGrowth = 5;
constexpr size_t kUsualTableBytes = 128;

}  // namespace

CodeEditor::CodeEditor(const MethodBody& body, ConstantPool& pool)
    : Assembler(pool, (body.code.instructions.size() + 1) * kPlaces), body_(body), pool_(pool) {}

void CodeEditor::HandlerEntry(size_t index) {
  handler_entries_[index] = Here();
  DeclareFrame(FrameAt(index));
}

void CodeEditor::Copy(size_t index) {
  const Instruction& instruction = body_.code.instructions[index];
  if (!instruction.targets.empty()) return CopyJump(index, TargetLabel);
  Bind(LabelOf(index, kInstruction));
  if (instruction.opcode == Opcode::kLdc && wide_constants()) {
    LoadConstant(instruction.index);
  } else {
    Raw(instruction.bytes);
  }
  if (index + 1 == body_.code.instructions.size()) Begin(index + 1);
}

void CodeEditor::CopyJump(size_t index, absl::FunctionRef<Label(size_t target)> label_of) {
  const Instruction& instruction = body_.code.instructions[index];
  Bind(LabelOf(index, kInstruction));
  if (instruction.kind() == OpcodeKind::kSwitch) {
    std::vector<Label> targets;
    for (const uint16_t target : instruction.targets) targets.push_back(label_of(target));
    Switch(instruction, std::move(targets));
  } else {
    Jump(instruction.opcode, label_of(instruction.targets.front()));
    if (instruction.kind() == OpcodeKind::kBranch) after_branches_.emplace_back(Here(), index);
  }
  if (index + 1 == body_.code.instructions.size()) Begin(index + 1);
}

uint32_t CodeEditor::AddLocal(const SlotType& type) {
  const uint32_t local = body_.code.max_locals + added_locals_.size();
  PushType(added_locals_, type);
  return local;
}

uint32_t CodeEditor::ScratchLocals(uint32_t slots) {
  scratch_slots_ = std::max(scratch_slots_, slots);
  return body_.code.max_locals + added_locals_.size();
}

void CodeEditor::Extend(StackFrame& frame, const SlotType& scratch) const {
  const bool has_scratch = scratch.tag != SlotType::kTop;
  if (added_locals_.empty() && !has_scratch) return;
  frame.locals.reserve(body_.code.max_locals + added_locals_.size() + (has_scratch ? 2 : 0));
  frame.locals.resize(body_.code.max_locals);
  for (const SlotType& added : added_locals_) frame.locals.push_back(added);
  if (has_scratch) PushType(frame.locals, scratch);
}

void CodeEditor::DeclareFrame(const StackFrame& frame, const SlotType& scratch) {
  if (!body_.uses_frames) return;
  if (frames_.empty()) frames_.reserve(body_.frames.size() * 3 / 2 + kUsualAddedFrames);
  Extend(frames_.emplace_back(Here(), frame).second, scratch);
}

StackFrame CodeEditor::FrameAt(size_t index) const {
  if (!body_.uses_frames) return {};
  if (const StackFrame* frame = body_.DeclaredAt(index)) return *frame;
  return index == 0 ? body_.entry : body_.FrameAfter(index - 1);
}

void CodeEditor::CatchAny(Label start, Label end, Label handler, bool inner) {
  if (inner) return inner_handlers_.push_back({start, end, handler, 0});
  outer_handlers_.push_back({start, end, handler, 0});
}

absl::Status CodeEditor::WriteHandlers(std::string& out) const {
  absl::InlinedVector<Handler, 16> handlers;
  const auto add = [&](const Handler& handler) {
    if (OffsetOf(handler.start) < OffsetOf(handler.end)) handlers.push_back(handler);
  };
  std::ranges::for_each(inner_handlers_, add);
  for (const ExceptionHandler& own : body_.code.handlers) {
    const auto entry = handler_entries_.find(own.handler);
    add({LabelOf(own.start, kBegin), LabelOf(own.end, kBegin),
         entry == handler_entries_.end() ? TargetLabel(own.handler) : entry->second,
         own.catch_type});
  }
  std::ranges::for_each(outer_handlers_, add);
  if (handlers.size() > kMaxU2) return absl::ResourceExhaustedError("it has too many handlers");
  PutU2(out, handlers.size());
  for (const Handler& handler : handlers) {
    for (const Label label : {handler.start, handler.end, handler.handler}) {
      PutU2(out, OffsetOf(label));
    }
    PutU2(out, handler.catch_type);
  }
  return absl::OkStatus();
}

std::string CodeEditor::WriteFrames() {
  if (!body_.uses_frames) return {};
  // Of two frames at one offset the later counts, and a declared one before one that is computed.
  const size_t declared = frames_.size();
  for (const auto& [label, branch] : after_branches_) {
    if (FollowsWidenedBranch(label)) {
      Extend(frames_.emplace_back(label, body_.FrameAfter(branch)).second, {});
    }
  }
  if (frames_.empty()) return {};
  absl::InlinedVector<PlacedFrame, 32> placed;
  for (const auto& [label, frame] : frames_) placed.push_back({OffsetOf(label), &frame});
  if (placed.size() > declared) {
    std::rotate(placed.begin(), placed.begin() + declared, placed.end());
    std::ranges::stable_sort(placed, {}, &PlacedFrame::offset);
  }
  size_t kept = 0;
  for (const PlacedFrame& frame : placed) {
    if (kept > 0 && placed[kept - 1].offset == frame.offset) --kept;
    placed[kept++] = frame;
  }
  return WriteStackMap(std::span(placed).first(kept), body_.entry, new_offsets_, pool_);
}

void CodeEditor::FindNewOffsets(uint32_t code_length) {
  const std::vector<Instruction>& instructions = body_.code.instructions;
  new_offsets_.resize(instructions.size() + 1, code_length);
  relocated_.resize(body_.code.bytecode.size() + 1);
  // Code added before the first instruction shares its line and its parameters' names. The JVM lets
  // a line start inside an instruction, which means from the next one.
  size_t offset = 1;
  for (size_t i = 0; i < instructions.size(); ++i) {
    new_offsets_[i] = OffsetOf(LabelOf(i, kInstruction));
    const uint32_t next = OffsetOf(LabelOf(i + 1, kBegin));
    for (size_t left = instructions[i].bytes.size(); left > 0; --left) relocated_[offset++] = next;
  }
}

// The table is sound, as AnalyzeMethod has checked.
void CodeEditor::RelocateDebugTable(std::span<char> table, bool has_ranges) const {
  for (size_t at = 2; at < table.size(); at += has_ranges ? 10 : 4) {
    const uint32_t start = U2At(&table[at]);
    SetU2At(&table[at], Relocate(start));
    if (!has_ranges) continue;
    SetU2At(&table[at + 2], Relocate(start + U2At(&table[at + 2])) - Relocate(start));
  }
}

// Other attributes may hold offsets that would now be wrong, and the JVM reads none of them.
void CodeEditor::WriteAttributes(std::string& out) {
  const size_t count_at = out.size();
  PutU2(out, 0);
  const auto write = [&](uint16_t name, std::string_view bytes) {
    SetU2At(&out[count_at], U2At(&out[count_at]) + 1);
    PutU2(out, name);
    PutU4(out, bytes.size());
    out += bytes;
    return std::span(out).last(bytes.size());
  };
  const std::string table = WriteFrames();
  std::string_view frames = table;
  for (const Attribute& attribute : body_.code.attributes) {
    const std::string_view name = pool_.Utf8(attribute.name_index);
    const bool has_ranges = name == "LocalVariableTable" || name == "LocalVariableTypeTable";
    if (has_ranges || name == "LineNumberTable") {
      RelocateDebugTable(write(attribute.name_index, attribute.bytes), has_ranges);
    } else if (name == "StackMapTable" && !frames.empty()) {
      write(attribute.name_index, std::exchange(frames, {}));
    }
  }
  if (!frames.empty()) write(pool_.AddUtf8("StackMapTable"), frames);
}

absl::StatusOr<std::string> CodeEditor::Finish() {
  const uint32_t max_stack = body_.code.max_stack + extra_stack_;
  const uint32_t max_locals = ScratchLocals(0) + scratch_slots_;
  std::string out;
  out.reserve(kUsualGrowth * body_.code.bytecode.size() + kUsualTableBytes);
  PutU2(out, max_stack);
  PutU2(out, max_locals);
  PutU4(out, 0);
  const size_t start = out.size();
  Assembler::Finish(out);
  const size_t length = out.size() - start;
  if (length > kMaxU2) return absl::ResourceExhaustedError("its code would pass 65,535 bytes");
  if (max_stack > kMaxU2 || max_locals > kMaxU2) {
    return absl::ResourceExhaustedError("its locals or its stack would pass 65,535 slots");
  }
  SetU2At(&out[start - 2], length);
  FindNewOffsets(length);
  if (absl::Status status = WriteHandlers(out); !status.ok()) return status;
  WriteAttributes(out);
  if (pool_.overflowed()) return absl::ResourceExhaustedError("its class's constant pool is full");
  return out;
}

}  // namespace startrail
