#include "classfile/code_editor.h"

#include <deque>
#include <map>

namespace startrail {

CodeEditor::CodeEditor(const MethodBody& body, ConstantPool& pool)
    : Assembler(pool), body_(body), pool_(pool), places_(body.code.instructions.size() + 1) {
  for (Place& place : places_) {
    place.begin = NewLabel();
    place.handler = place.target = NewLabel();
  }
}

void CodeEditor::HandlerEntry(size_t index) {
  places_[index].handler = Here();
  DeclareFrame(FrameAt(index));
}

void CodeEditor::Target(size_t index) {
  Bind(places_[index].target);
  if (const auto frame = body_.frames.find(index); frame != body_.frames.end()) {
    DeclareFrame(frame->second);
  }
}

void CodeEditor::Copy(size_t index) {
  const Instruction& instruction = body_.code.instructions[index];
  places_[index].instruction = Here();
  if (instruction.kind() == OpcodeKind::kSwitch) {
    std::vector<Label> targets;
    for (const uint16_t target : instruction.targets) targets.push_back(TargetLabel(target));
    Switch(instruction, std::move(targets));
  } else if (!instruction.targets.empty()) {
    Jump(instruction.opcode, TargetLabel(instruction.targets.front()));
    if (instruction.kind() == OpcodeKind::kBranch) after_branches_.emplace_back(Here(), index);
  } else {
    Raw(instruction.bytes);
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

StackFrame CodeEditor::Extended(StackFrame frame, const SlotType& scratch) const {
  const bool has_scratch = scratch.tag != SlotType::kTop;
  if (added_locals_.empty() && !has_scratch) return frame;
  frame.locals.resize(body_.code.max_locals);
  frame.locals.insert(frame.locals.end(), added_locals_.begin(), added_locals_.end());
  if (has_scratch) PushType(frame.locals, scratch);
  return frame;
}

void CodeEditor::DeclareFrame(StackFrame frame, SlotType scratch) {
  if (body_.uses_frames) frames_.emplace_back(Here(), Extended(std::move(frame), scratch));
}

StackFrame CodeEditor::FrameAt(size_t index) const {
  if (!body_.uses_frames) return {};
  if (const auto frame = body_.frames.find(index); frame != body_.frames.end())
    return frame->second;
  return index == 0 ? body_.entry : body_.FrameAfter(index - 1);
}

void CodeEditor::CatchAny(Label start, Label end, Label handler, bool inner) {
  (inner ? inner_handlers_ : outer_handlers_).push_back({start, end, handler, 0});
}

absl::Status CodeEditor::WriteHandlers(std::string& out) const {
  std::vector<Handler> handlers = inner_handlers_;
  for (const ExceptionHandler& own : body_.code.handlers) {
    handlers.push_back({places_[own.start].begin, places_[own.end].begin,
                        places_[own.handler].handler, own.catch_type});
  }
  handlers.insert(handlers.end(), outer_handlers_.begin(), outer_handlers_.end());
  std::erase_if(handlers, [&](const Handler& h) { return OffsetOf(h.start) >= OffsetOf(h.end); });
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
  std::map<uint32_t, const StackFrame*> by_offset;
  for (const auto& [label, frame] : frames_) by_offset[OffsetOf(label)] = &frame;
  std::deque<StackFrame> computed;
  for (const auto& [label, branch] : after_branches_) {
    if (FollowsWidenedBranch(label) && !by_offset.contains(OffsetOf(label))) {
      by_offset[OffsetOf(label)] = &computed.emplace_back(Extended(body_.FrameAfter(branch), {}));
    }
  }
  return by_offset.empty() ? std::string()
                           : WriteStackMap(by_offset, body_.entry, new_offsets_, pool_);
}

uint32_t CodeEditor::Relocate(uint32_t offset) const {
  // Code added before the first instruction shares its line and its parameters' names.
  if (offset == 0) return 0;
  // The JVM lets a line start inside an instruction, which means from the next one.
  while (offset < body_.code.bytecode.size() && body_.code.PositionAt(offset) < 0) ++offset;
  const int position = body_.code.PositionAt(offset);
  return position < 0 ? kMaxU2 : OffsetOf(places_[position].begin);
}

std::string CodeEditor::RelocateDebugTable(std::string_view table, bool has_ranges) const {
  std::string out;
  ByteReader in(table);
  out += in.Take(2);
  while (!in.rest().empty()) {
    const uint32_t start = in.U2();
    PutU2(out, Relocate(start));
    if (has_ranges) PutU2(out, Relocate(start + in.U2()) - Relocate(start));
    out += in.Take(has_ranges ? 6 : 2);
  }
  return out;
}

absl::StatusOr<std::string> CodeEditor::Finish() {
  const std::string bytecode = Assembler::Finish();
  const uint32_t max_stack = body_.code.max_stack + extra_stack_;
  const uint32_t max_locals = ScratchLocals(0) + scratch_slots_;
  if (bytecode.size() > kMaxU2) {
    return absl::ResourceExhaustedError("its code would pass 65,535 bytes");
  }
  if (max_stack > kMaxU2 || max_locals > kMaxU2) {
    return absl::ResourceExhaustedError("its locals or its stack would pass 65,535 slots");
  }
  for (size_t i = 0; i + 1 < places_.size(); ++i) {
    new_offsets_.push_back(OffsetOf(places_[i].instruction));
  }
  new_offsets_.push_back(bytecode.size());

  std::string out;
  PutU2(out, max_stack);
  PutU2(out, max_locals);
  PutU4(out, bytecode.size());
  out += bytecode;
  if (absl::Status status = WriteHandlers(out); !status.ok()) return status;

  // Other attributes may hold offsets that would now be wrong, and the JVM reads none of them.
  std::vector<Attribute> attributes;
  std::deque<std::string> tables;
  std::string_view frames = tables.emplace_back(WriteFrames());
  for (const Attribute& attribute : body_.code.attributes) {
    const std::string_view name = pool_.Utf8(attribute.name_index);
    const bool has_ranges = name == "LocalVariableTable" || name == "LocalVariableTypeTable";
    if (has_ranges || name == "LineNumberTable") {
      attributes.push_back({attribute.name_index,
                            tables.emplace_back(RelocateDebugTable(attribute.bytes, has_ranges))});
    } else if (name == "StackMapTable" && !frames.empty()) {
      attributes.push_back({attribute.name_index, std::exchange(frames, {})});
    }
  }
  if (!frames.empty()) attributes.push_back({pool_.AddUtf8("StackMapTable"), frames});
  WriteAttributes(attributes, out);
  if (pool_.overflowed()) return absl::ResourceExhaustedError("its class's constant pool is full");
  return out;
}

}  // namespace startrail
