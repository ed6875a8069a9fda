// Puts probes in a class. It makes no call to the JVM, and loads no other class.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "agent/instrument/method_rewriter.h"
#include "spec/spec.h"

namespace startrail {

struct RewriteContext {
  const Spec& spec;
  ProbeSelection selection;
  MethodId first_method;
  bool privileged;             // defined by the boot or the platform loader
  bool can_forget_intrinsics;  // else every intrinsic is opaque
  ReserveTokens reserve;
  FindOpaqueCallee find_callee;
  std::span<const MemberRef> added_fields = {};  // of any class
  // How many other class files of this class came before.
  uint32_t version = 0;
  bool has_debugger = false;
  // Every method has an entry and a return in the flow, but for those too large for probes.
  bool traces_all_methods = false;
  // Gives a method its sites in the object graph, or 0.
  std::function<uint32_t(MethodId, const MethodBody&)> reserve_sites = nullptr;
};

struct MethodOutcome {
  size_t index = 0;
  RewrittenMethod rewritten = {};  // without its code attribute, which is now in the class
  bool forget_intrinsic = false;
  // Set if it has no words, though its callers may count on them.
  std::optional<UntracedMethod> untraced = {};
  // Why some or all of what the spec asks for is missing; empty if nothing is.
  std::string reason = {};
  std::string detail = {};
};

struct RewrittenClass {
  bool changed = false;  // if not, the original bytes must be loaded
  std::vector<MethodOutcome> methods;
};

RewrittenClass RewriteClass(ClassFile& file, const RewriteContext& context);

}  // namespace startrail
