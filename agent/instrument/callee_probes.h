// Writes the probes around a call that record the entry and exit of an opaque callee.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "agent/instrument/opaque_callee.h"
#include "agent/instrument/probe_writer.h"
#include "agent/instrument/selection.h"

namespace startrail {

class CalleeProbes {
 public:
  CalleeProbes(const MethodBody& body, const ProbeSelection& selection, FindOpaqueCallee find,
               ProbeWriter& out)
      : body_(body),
        selection_(selection),
        linked_{.slow = selection.DetailsCalls()},
        find_(find),
        out_(out) {}

  // Nothing may come between these but the call, and probes that use no local. If the call throws,
  // the caller's next token ends the callee.
  void Before(size_t index);
  void After();
  // After a link call: result -> the result if Object.clone made it, or else null.
  void IfLinkedClone();

 private:
  void ChooseLinked(const MemberRef& link, const MethodDescriptor& arguments);
  void Choose(Opcode opcode, const MethodDescriptor& arguments);
  void PushToken();
  void Record(Token node);

  const MethodBody& body_;
  const ProbeSelection& selection_;
  const OpaqueCallee linked_;  // stands for whichever a method handle names
  FindOpaqueCallee find_;
  ProbeWriter& out_;
  const OpaqueCallee* callee_ = nullptr;
  // If the call may not reach the callee: the local with its first token, or else with 0.
  std::optional<uint32_t> token_local_;
};

}  // namespace startrail
