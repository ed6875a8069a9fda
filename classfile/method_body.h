// A method's code together with what the verifier would know at each instruction. No class is
// loaded for this: types are carried forward from the declared frames, and never merged.
#pragma once

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "classfile/class_file.h"
#include "classfile/code.h"
#include "classfile/names.h"
#include "classfile/stack_map.h"

namespace startrail {

// What holds just before an instruction runs.
struct InstructionFacts {
  static constexpr int kInitialized = -1;
  static constexpr int kInNoLocal = -2;

  // False for dead code that no verifier looks at. Its other facts mean nothing.
  bool reached = false;
  uint16_t stack_depth = 0;
  uint16_t frame = 0;  // its place among the declared frames, from 1; 0 if it has none
  // In a constructor before super() or this(): the first local that holds the receiver.
  int uninitialized_this = kInitialized;
  bool initializes_this = false;  // it is that super() or this() call
  bool operates_on_this = false;  // it is a field access on the method's own receiver
  bool on_uninitialized = false;  // it is a field access on an object not yet initialised
};

struct MethodBody {
  const ClassFile* file = nullptr;
  const Member* method = nullptr;
  MethodDescriptor descriptor;
  Code code;
  StackFrame entry;
  std::vector<DeclaredFrame> frames;
  // False for code that only the old verifier, which infers types, can accept.
  bool uses_frames = false;
  std::vector<InstructionFacts> facts;

  std::string_view name() const { return file->NameOf(*method); }
  bool is_static() const { return (method->access_flags & kAccStatic) != 0; }
  bool is_constructor() const { return name() == "<init>"; }
  // Null unless the instruction has one.
  const StackFrame* DeclaredAt(size_t index) const {
    return facts[index].frame == 0 ? nullptr : &frames[facts[index].frame - 1].frame;
  }
  // The frame just after an instruction. Needs uses_frames.
  StackFrame FrameAfter(size_t index) const;
};

// The method must have a Code attribute.
absl::StatusOr<MethodBody> AnalyzeMethod(const ClassFile& file, const Member& method);

// False if the instruction breaks the bounds of the stack or the locals, or names a constant of the
// wrong kind. The types that it takes are not checked: that is the JVM's job.
bool StepTypes(const MethodBody& body, size_t index, StackFrame& frame, InstructionFacts& facts);

}  // namespace startrail
