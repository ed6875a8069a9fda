// Puts probes in one method.
#pragma once

#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "agent/core/loaded_code.h"
#include "agent/instrument/implied_paths.h"
#include "agent/instrument/opaque_callee.h"
#include "agent/instrument/selection.h"
#include "classfile/method_body.h"
#include "proto/flow/flow.h"

namespace startrail {

struct RewrittenMethod {
  std::string code_attribute;  // empty if the method needs no probe
  LoadedCode code;
  Token first_token = 0;
  std::vector<FlowNode> nodes;  // empty if no probe records a token
};

// Gives the first of that many tokens for the method, or 0 if there are none left.
using ReserveTokens = absl::FunctionRef<Token(MethodId method, uint32_t count)>;

// Adds constants to `pool`, also when it fails. ResourceExhausted means that the probes do not fit.
absl::StatusOr<RewrittenMethod> RewriteMethod(const MethodBody& body, ConstantPool& pool,
                                              MethodId id, const ProbeSelection& selection,
                                              const ProbeDuties& duties, ReserveTokens reserve,
                                              FindOpaqueCallee find_callee,
                                              ReachesTracedCode reaches_traced_code);

}  // namespace startrail
