// Covers a method with handlers that see every exception leave it.
//
// One is enough, except in a constructor. There the verifier wants a handler of its own for the
// code before super(), and accepts none for that call itself.
#pragma once

#include <map>
#include <optional>

#include "absl/functional/function_ref.h"
#include "classfile/code_editor.h"

namespace startrail {

class ExitCover {
 public:
  ExitCover(const MethodBody& body, CodeEditor& out) : body_(body), out_(out) {}

  // Call these at each instruction's Target, and just before and after its Copy.
  void AtTarget(size_t index);
  void BeforeCopy(size_t index);
  void AfterCopy(size_t index);
  // Writes each handler: `probes`, with the exception on the stack, and then a rethrow.
  void Finish(absl::FunctionRef<void()> probes);

 private:
  void Close();

  const MethodBody& body_;
  CodeEditor& out_;
  std::optional<Label> start_;
  int open_for_ = 0;
  std::map<int, Label> handlers_;  // by InstructionFacts::uninitialized_this
};

}  // namespace startrail
