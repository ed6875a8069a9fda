// A method that can have no probes and no wrapper, as the JVM runs code of its own instead. Its
// callers record its entries and exits.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "agent/instrument/path_plan.h"
#include "classfile/class_file.h"
#include "classfile/opcodes.h"
#include "proto/flow/flow.h"

namespace startrail {

// What the probes know of a class. As in StartrailProbes.java.
enum Trait : uint8_t {
  kNoTrait = 0,
  kTraitsKnown = 1,
  kIsArray = 2,
  kInheritsClone = 4,  // from Object
  kInheritsHashCode = 8,
  kInheritsGet = 16,  // from Reference
};

struct MethodWithTrait {
  std::string_view name;
  std::string_view descriptor;
  Trait trait;
};

inline constexpr std::array<MethodWithTrait, 3> kMethodsWithTraits = {{
    {"clone", "()Ljava/lang/Object;", kInheritsClone},
    {"hashCode", "()I", kInheritsHashCode},
    {"get", "()Ljava/lang/Object;", kInheritsGet},
}};

inline Trait TraitToReach(std::string_view name, std::string_view descriptor) {
  for (const MethodWithTrait& method : kMethodsWithTraits) {
    if (method.name == name && method.descriptor == descriptor) return method.trait;
  }
  return kNoTrait;
}

// The nodes of a native or opaque method, after the standard ones.
inline constexpr Token kWholeCallNode = kEmptyNode + 1;
inline constexpr Token kEntryWithReceiverNode = kEmptyNode + 2;

inline std::vector<FlowNode> NodesWithoutCode() {
  return {{.flags = FlowNode::kEnters},
          {.flags = FlowNode::kLeaves},
          {},
          {.flags = FlowNode::kEnters | FlowNode::kLeaves},
          {.flags = FlowNode::kEnters, .operands = Operands::kEntryReceiver}};
}

struct OpaqueCallee {
  Token first_token = 0;
  Trait needs = kNoTrait;  // of the receiver's class, for a virtual call to reach it
  bool instant = false;    // it neither throws, waits nor calls back, so one token serves
  bool slow = false;       // the spec wants more than tokens
};

// What a MemberName keeps of its method, as StartrailProbes.java reads it: the first token, and
// above that the place in kMethodsWithTraits, from 1. Negative if the method is not opaque.
inline int32_t PackLinkedCallee(const OpaqueCallee* callee, Trait needs) {
  const uint32_t place = needs == kNoTrait ? 0 : std::countr_zero<uint32_t>(needs) - 1;
  const uint32_t packed = place << kTokenBits | (callee == nullptr ? 0 : callee->first_token);
  return packed == 0 ? -1 : static_cast<int32_t>(packed);
}

// Null unless the call can reach such a method, and the scope covers that.
using FindOpaqueCallee = absl::FunctionRef<const OpaqueCallee*(
    const ClassFile& caller, Opcode opcode, const MemberRef& callee)>;

}  // namespace startrail
