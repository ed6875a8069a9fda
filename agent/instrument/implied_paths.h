// Finds the paths that need no token, as they are certain to run once a call has returned.
//
// Such a path starts after the call, and has no branch, no join and nothing that can throw. The
// callee's last word implies it. docs/design/probes.md has the rules, with an example.
#pragma once

#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "agent/instrument/path_plan.h"
#include "agent/instrument/selection.h"
#include "classfile/method_body.h"

namespace startrail {

// 0 for a dynamic call site, and for a method that the JVM may call on the way to a callee of the
// same name.
Selector SelectorOf(const MemberRef& method);

// Whether every method that the call can reach has an entry and a return in the flow.
using ReachesTracedCode = absl::FunctionRef<bool(const MemberRef& callee)>;

void ImplyPaths(const MethodBody& body, std::span<const ProbePoint> points,
                const ProbeSelection& selection, ReachesTracedCode reaches_traced_code,
                PathPlan& plan);

struct UntracedMethod {
  Selector selector = 0;
  std::vector<Selector> callees;  // each once, and never 0
};
UntracedMethod DescribeUntraced(const MethodBody& body);

}  // namespace startrail
