#include "classfile/method_body.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"

namespace startrail {
namespace {

constexpr uint16_t kFirstVersionWithFrames = 50;

StackFrame EntryFrame(const MethodBody& body) {
  StackFrame frame;
  if (!body.is_static()) {
    SlotType self = SlotType::Object(body.file->name());
    self.index = body.file->this_class;
    if (body.is_constructor() && body.file->super_class != 0) self = {SlotType::kUninitializedThis};
    frame.locals.push_back(self);
  }
  for (const std::string_view parameter : body.descriptor.parameters) {
    PushType(frame.locals, SlotType::OfDescriptor(parameter));
  }
  return frame;
}

bool DeclaresEveryFrame(const MethodBody& body) {
  const std::vector<Instruction>& instructions = body.code.instructions;
  const auto declared = [&](size_t index) { return body.DeclaredAt(index) != nullptr; };
  for (size_t i = 0; i < instructions.size(); ++i) {
    if (instructions[i].kind() == OpcodeKind::kJsr ||
        !std::ranges::all_of(instructions[i].targets, declared) ||
        (i > 0 && !instructions[i - 1].FallsThrough() && !declared(i))) {
      return false;
    }
  }
  return std::ranges::all_of(body.code.handlers, declared, &ExceptionHandler::handler);
}

// Editing must not mend what the JVM would refuse.
bool HasSoundTables(const ClassFile& file, const Code& code) {
  int stack_maps = 0;
  for (const Attribute& attribute : code.attributes) {
    const std::string_view name = file.pool.Utf8(attribute.name_index);
    if (name == "StackMapTable") ++stack_maps;
    const bool has_ranges = name == "LocalVariableTable" || name == "LocalVariableTypeTable";
    if (!has_ranges && name != "LineNumberTable") continue;
    ByteReader in(attribute.bytes);
    for (int left = in.U2(); left > 0 && in.ok(); --left) {
      const size_t start = in.U2();
      if (start + (has_ranges ? in.U2() : 1) > code.bytecode.size()) return false;
      in.Take(has_ranges ? 6 : 2);
    }
    if (!in.AtCleanEnd()) return false;
  }
  return stack_maps <= 1 && file.AreSound(code.attributes) &&
         std::ranges::all_of(code.handlers, [&](const ExceptionHandler& handler) {
           return handler.catch_type == 0 || !file.pool.ClassName(handler.catch_type).empty();
         });
}

int FindUninitializedThis(const StackFrame& frame) {
  const auto find = [](const SlotTypes& slots) {
    return std::ranges::find(slots, SlotType::kUninitializedThis, &SlotType::tag);
  };
  if (const SlotType* local = find(frame.locals); local != frame.locals.end()) {
    return static_cast<int>(local - frame.locals.begin());
  }
  return find(frame.stack) != frame.stack.end() ? InstructionFacts::kInNoLocal
                                                : InstructionFacts::kInitialized;
}

// Visits each instruction once, with the declared frame or else the first that reaches it.
class FactFinder {
 public:
  explicit FactFinder(MethodBody& body) : body_(body), seen_(body.code.instructions.size()) {
    keeps_this_ = !body.is_static() &&
                  std::ranges::none_of(body.code.instructions, [](const Instruction& instruction) {
                    return instruction.kind() == OpcodeKind::kStore && instruction.index == 0;
                  });
  }

  absl::Status Run() {
    if (body_.uses_frames) {
      for (const DeclaredFrame& declared : body_.frames) seen_[declared.index] = true;
    }
    Reach(0, body_.entry);
    StackFrame frame;
    while (!pending_.empty()) {
      const size_t index = pending_.back().first;
      frame = std::move(pending_.back().second);
      pending_.pop_back();
      if (absl::Status status = Follow(index, frame); !status.ok()) return status;
    }
    if (!body_.uses_frames) return absl::OkStatus();
    for (const DeclaredFrame& declared : body_.frames) {
      frame = declared.frame;
      if (absl::Status status = Follow(declared.index, frame); !status.ok()) return status;
    }
    return absl::OkStatus();
  }

 private:
  void Reach(size_t index, const StackFrame& frame) {
    if (seen_[index]) return;
    seen_[index] = true;
    copied_slots_ += frame.locals.size() + frame.stack.size();
    pending_.emplace_back(index, frame);
  }

  absl::Status Follow(size_t index, StackFrame& frame) {
    const Code& code = body_.code;
    const bool constructor = body_.is_constructor();
    if (keeps_this_ && !frame.locals.empty()) frame.locals.front().is_this = true;
    for (;; seen_[index] = true) {
      const Instruction& instruction = code.instructions[index];
      InstructionFacts& facts = body_.facts[index];
      facts.reached = true;
      facts.stack_depth = frame.stack.size();
      if (constructor) facts.uninitialized_this = FindUninitializedThis(frame);
      if (!body_.uses_frames) ReachHandlers(index, frame);
      if (!StepTypes(body_, index, frame, facts) ||
          (instruction.FallsThrough() && index + 1 == seen_.size())) {
        return absl::InvalidArgumentError(
            absl::StrCat("the instruction at offset ", instruction.offset, " does not verify"));
      }
      if (copied_slots_ > 2 * kMaxFrameSlots) {
        return absl::ResourceExhaustedError("its frames hold over 8 million slots");
      }
      for (const uint16_t target : instruction.targets) Reach(target, frame);
      if (instruction.kind() == OpcodeKind::kJsr && index + 1 < seen_.size()) {
        frame.stack.pop_back();  // the subroutine takes its return address, and comes back here
      } else if (!instruction.FallsThrough()) {
        return absl::OkStatus();
      }
      if (seen_[++index]) return absl::OkStatus();
    }
  }

  void ReachHandlers(size_t index, const StackFrame& frame) {
    for (const ExceptionHandler& handler : body_.code.handlers) {
      if (handler.start <= index && index < handler.end && !seen_[handler.handler]) {
        Reach(handler.handler, {frame.locals, {SlotType::Object("java/lang/Throwable")}});
      }
    }
  }

  MethodBody& body_;
  absl::InlinedVector<bool, 256> seen_;
  absl::InlinedVector<std::pair<size_t, StackFrame>, 2> pending_;
  size_t copied_slots_ = 0;
  bool keeps_this_ = false;
};

}  // namespace

StackFrame MethodBody::FrameAfter(size_t index) const {
  auto declared = std::ranges::upper_bound(frames, index, {}, &DeclaredFrame::index);
  const bool from_entry = declared == frames.begin();
  if (!from_entry) --declared;
  StackFrame frame = from_entry ? entry : declared->frame;
  InstructionFacts ignored;
  for (size_t i = from_entry ? 0 : declared->index; i <= index; ++i) {
    StepTypes(*this, i, frame, ignored);
  }
  return frame;
}

absl::StatusOr<MethodBody> AnalyzeMethod(const ClassFile& file, const Member& method) {
  MethodBody body;
  body.file = &file;
  body.method = &method;
  std::optional<MethodDescriptor> descriptor = ParseMethodDescriptor(file.DescriptorOf(method));
  if (!descriptor) return absl::InvalidArgumentError("the method's descriptor is malformed");
  body.descriptor = *std::move(descriptor);
  absl::StatusOr<Code> code = ParseCode(file.Find(method.attributes, "Code")->bytes);
  if (!code.ok()) return code.status();
  body.code = *std::move(code);
  if (!HasSoundTables(file, body.code)) {
    return absl::InvalidArgumentError("a table in its Code attribute is malformed");
  }
  body.entry = EntryFrame(body);
  if (body.entry.locals.size() > body.code.max_locals) {
    return absl::InvalidArgumentError("the method's parameters do not fit its locals");
  }
  body.facts.resize(body.code.instructions.size());
  if (file.major_version >= kFirstVersionWithFrames) {
    if (const Attribute* table = file.Find(body.code.attributes, "StackMapTable")) {
      auto frames = ReadStackMap(table->bytes, file.pool, body.code, body.entry);
      if (!frames.ok()) return frames.status();
      body.frames = *std::move(frames);
      uint16_t place = 0;
      for (const DeclaredFrame& declared : body.frames) body.facts[declared.index].frame = ++place;
    }
    body.uses_frames = DeclaresEveryFrame(body);
  }
  if (absl::Status status = FactFinder(body).Run(); !status.ok()) return status;
  return body;
}

}  // namespace startrail
