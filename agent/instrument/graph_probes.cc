#include "agent/instrument/graph_probes.h"

#include <array>

#include "agent/instrument/special_methods.h"

namespace startrail {
namespace {

using enum GraphKind;

constexpr std::string_view kObject = "Ljava/lang/Object;";
constexpr std::string_view kCopyParameters = "(Ljava/lang/Object;ILjava/lang/Object;II";
constexpr std::string_view kSetParameters =
    "(Ljava/lang/Object;ILjava/lang/Object;Ljava/lang/invoke/MemberName;)";
constexpr std::string_view kLinker = "java/lang/invoke/MethodHandleNatives";

// Whether a method handle's call could be one of Unsafe's that write a reference.
bool HasShapeOfPut(std::string_view descriptor) {
  constexpr std::string_view kStart = "(Ljava/lang/Object;Ljava/lang/Object;JLjava/lang/Object;";
  return descriptor.starts_with(kStart) &&
         IsAny(descriptor.substr(kStart.size()),
               {"Ljava/lang/invoke/MemberName;)V",
                "Ljava/lang/Object;Ljava/lang/invoke/MemberName;)I",
                "Ljava/lang/Object;Ljava/lang/invoke/MemberName;)Ljava/lang/Object;"});
}

bool IsObjectsConstructor(const MethodBody& body) {
  return body.is_constructor() && body.file->name() == "java/lang/Object";
}

// The JVM keeps the array that the first two fill in, and the result of the others.
bool LinksCall(const MethodBody& body) {
  return body.file->name() == kLinker && IsAny(body.name(), {"linkCallSite", "linkMethod"});
}

bool LinksConstant(const MethodBody& body) {
  return body.file->name() == kLinker &&
         IsAny(body.name(),
               {"linkDynamicConstant", "linkMethodHandleConstant", "findMethodHandleType"});
}

// The native methods of Unsafe that name a place in an object. All others end in one of these.
bool IsNativeAccess(std::string_view name) {
  if (name.ends_with("Volatile")) name.remove_suffix(std::string_view("Volatile").size());
  for (const std::string_view verb : {"get", "put", "compareAndSet", "compareAndExchange"}) {
    if (!name.starts_with(verb)) continue;
    const std::string_view type = name.substr(verb.size());
    return IsAny(type, {"Reference", "Object", "Int", "Long"}) ||
           (!verb.starts_with("compare") &&
            IsAny(type, {"Boolean", "Byte", "Char", "Short", "Float", "Double"}));
  }
  return false;
}

std::string_view ElementTypeOf(Opcode store) {
  constexpr std::array<std::string_view, 8> kTypes = {"I", "J", "F", "D", kObject, "I", "I", "I"};
  return kTypes[store - Opcode::kIastore];
}

}  // namespace

bool GraphProbes::WatchesFrame() const { return uses_ && !IsObjectsConstructor(body_); }

void GraphProbes::Probe(ProbeCall call, uint16_t offset, GraphKind kind) {
  out_.PushInt(static_cast<int32_t>(GraphKey(first_site_ + offset, kind)));
  out_.Call(call);
}

void GraphProbes::ProbeTop(ProbeCall call, uint16_t offset, GraphKind kind) {
  out_.Op(Opcode::kDup);
  Probe(call, offset, kind);
}

void GraphProbes::Enter() {
  if (!stores_) return;
  const bool has_receiver = !body_.is_static() && !body_.name().starts_with('<');
  if (IsObjectsConstructor(body_)) {
    out_.Load(SlotType::kObject, 0);
    Probe(ProbeCall::kGraphConstructing, 0, kBorn);
  } else if (uses_) {
    has_receiver ? out_.Load(SlotType::kObject, 0) : out_.Op(Opcode::kAconstNull);
    Probe(ProbeCall::kGraphEnter, 0, kEnter);
  }
  if (body_.file->name() == "java/lang/Thread" && body_.name() == "exit" && has_receiver) {
    out_.Load(SlotType::kObject, 0);
    Probe(ProbeCall::kGraphRoot, 0, kRelease);
  }
  if (LinksCall(body_)) {
    out_.Load(SlotType::kObject, body_.descriptor.parameter_slots - 1);
    Probe(ProbeCall::kGraphRoot, 0, kHold);
  }
}

void GraphProbes::Return() {
  if (WatchesFrame()) Probe(ProbeCall::kGraphEmptyEvent, 0, kExit);
}

void GraphProbes::Catch(uint32_t exception_local) {
  if (!WatchesFrame()) return;
  out_.Load(SlotType::kObject, exception_local);
  Probe(ProbeCall::kGraphEvent, 0, kCatch);
}

void GraphProbes::Unwind() {
  if (WatchesFrame()) ProbeTop(ProbeCall::kGraphEvent, 0, kExit);
}

void GraphProbes::Before(size_t index) {
  if (!stores_) return;
  const Instruction& instruction = body_.code.instructions[index];
  const Opcode opcode = instruction.opcode;
  if (instruction.kind() == OpcodeKind::kField) {
    // What is written before the call of super is found in Object's constructor.
    if (!body_.facts[index].on_uninitialized) BeforeField(instruction);
  } else if (instruction.kind() == OpcodeKind::kArrayLoad ||
             instruction.kind() == OpcodeKind::kArrayStore) {
    BeforeElement(instruction);
  } else if (instruction.kind() == OpcodeKind::kInvoke) {
    BeforeCall(instruction);
  } else if (opcode == Opcode::kAreturn && LinksConstant(body_)) {
    ProbeTop(ProbeCall::kGraphRoot, instruction.offset, kHold);
  } else if (!uses_) {
    return;
  } else if (opcode == Opcode::kMonitorexit && body_.facts[index].stack_depth == 1) {
    // The handler that unlocks covers itself, so an overflow here would repeat for ever.
    out_.GuardHolding(index, [&](uint32_t local) {
      out_.Load(SlotType::kObject, local);
      Probe(ProbeCall::kGraphEvent, instruction.offset, kUse);
    });
  } else if (opcode == Opcode::kArraylength || opcode == Opcode::kCheckcast ||
             opcode == Opcode::kInstanceof || opcode == Opcode::kMonitorenter ||
             opcode == Opcode::kMonitorexit) {
    ProbeTop(ProbeCall::kGraphEvent, instruction.offset, kUse);
  }
}

void GraphProbes::After(size_t index) {
  if (!stores_) return;
  const Instruction& instruction = body_.code.instructions[index];
  const Opcode opcode = instruction.opcode;
  const uint16_t offset = instruction.offset;
  if (instruction.kind() == OpcodeKind::kInvoke) return AfterCall(instruction);
  if (opcode == Opcode::kAastore) {
    const std::array types = {kObject};
    PushKept(types, 0);
    Probe(ProbeCall::kGraphStoredElement, offset, kStoreElement);
    return Forget(types);
  }
  if (instruction.kind() != OpcodeKind::kField || body_.facts[index].on_uninitialized) return;
  const bool is_static = opcode == Opcode::kGetstatic || opcode == Opcode::kPutstatic;
  const bool stores =
      (opcode == Opcode::kPutfield || opcode == Opcode::kPutstatic) && HoldsReference(instruction);
  if (is_static && (stores || uses_))
    out_.PushClass(body_.file->pool.OwnerIndex(instruction.index));
  if (stores) {
    Probe(is_static ? ProbeCall::kGraphStoredStatic : ProbeCall::kGraphStored, offset, kStore);
  } else if (is_static && uses_) {
    Probe(ProbeCall::kGraphStatic, offset, opcode == Opcode::kGetstatic ? kRead : kWrite);
  }
}

void GraphProbes::Allocated(size_t index, Allocation allocation) {
  if (!stores_) return;
  const uint16_t offset = body_.code.instructions[index].offset;
  if (allocation == Allocation::kInstance) return ProbeTop(ProbeCall::kGraphNew, offset, kNew);
  ProbeTop(allocation == Allocation::kArray    ? ProbeCall::kGraphArray
           : allocation == Allocation::kArrays ? ProbeCall::kGraphArrays
                                               : ProbeCall::kGraphMade,
           offset, kAllocate);
}

bool GraphProbes::HoldsReference(const Instruction& field) const {
  return SlotType::OfDescriptor(body_.file->pool.Member(field.index).descriptor).tag ==
         SlotType::kObject;
}

void GraphProbes::BeforeField(const Instruction& instruction) {
  const Opcode opcode = instruction.opcode;
  const bool writes = opcode == Opcode::kPutfield || opcode == Opcode::kPutstatic;
  if (writes && HoldsReference(instruction))
    return out_.Op(opcode == Opcode::kPutfield ? Opcode::kDup2 : Opcode::kDup);
  if (!uses_ || opcode == Opcode::kGetstatic || opcode == Opcode::kPutstatic) return;
  const std::array value = {body_.file->pool.Member(instruction.index).descriptor};
  out_.WithCopyUnder(std::span(value).first(writes ? 1 : 0), [&] {
    Probe(ProbeCall::kGraphField, instruction.offset, writes ? kWrite : kRead);
  });
}

void GraphProbes::BeforeElement(const Instruction& instruction) {
  const bool writes = instruction.kind() == OpcodeKind::kArrayStore;
  const bool stores = instruction.opcode == Opcode::kAastore;
  if (!uses_ && !stores) return;
  const std::array value = {writes ? ElementTypeOf(instruction.opcode) : ""};
  const auto kept = std::span(value).first(writes ? 1 : 0);
  Keep(kept);
  out_.Op(Opcode::kDup2);  // array, index, array, index
  if (!stores)
    Probe(ProbeCall::kGraphElement, instruction.offset, writes ? kWriteElement : kReadElement);
  Restore(kept);
}

GraphProbes::Effect GraphProbes::EffectOf(const Instruction& call, const MemberRef& callee) const {
  using enum Effect;
  const auto& [owner, name, descriptor] = callee;
  if (owner == "jdk/internal/misc/Unsafe") {
    if (!descriptor.starts_with("(Ljava/lang/Object;J") || !IsNativeAccess(name)) return kNone;
    const bool of_reference =
        name.find("Reference") != name.npos || name.find("Object") != name.npos;
    if (!of_reference || name.starts_with("get")) return uses_ ? kAccessesAt : kNone;
    if (name.starts_with("put")) return kPuts;
    return name.starts_with("compareAndSet") ? kComparesAndSets : kComparesAndExchanges;
  }
  if (owner == "java/lang/System" && name == "arraycopy") return kCopies;
  if (IsLinkCall(callee)) {
    if (name == "linkToStatic" && descriptor.starts_with(kCopyParameters)) return kMayCopy;
    if (name == "linkToStatic" && descriptor.starts_with(kSetParameters)) return kMaySetElement;
    if (IsAny(name, {"linkToSpecial", "linkToVirtual"}) && HasShapeOfPut(descriptor))
      return kMayPut;
  }
  if (owner.starts_with("jdk/internal/reflect/") && name == "invoke0") return kReflects;
  if (owner == "java/lang/reflect/Array" && name == "set") return kSetsElement;
  if (owner == kLinker && name.starts_with("setCallSiteTarget")) return kChangesFirst;
  if (owner == "java/lang/Thread" && name == "start0") return kStartsThread;
  if (!uses_ || call.opcode == Opcode::kInvokedynamic) return kNone;
  if (call.opcode == Opcode::kInvokestatic) {
    return owner.starts_with("java/lang/") &&
                   IsAny(name, {"identityHashCode", "reachabilityFence", "getLength"})
               ? kUsesTop
               : kNone;
  }
  // These may reach a method that has no probe at its entry.
  const bool may_be_native =
      IsAny(name, {"hashCode", "getClass", "clone", "notify", "notifyAll", "get", "intern"});
  return may_be_native && descriptor.starts_with("()") ? kUsesTop : kNone;
}

void GraphProbes::BeforeCall(const Instruction& call) {
  const MemberRef callee = body_.file->pool.Member(call.index);
  const Effect effect = EffectOf(call, callee);
  if (effect == Effect::kNone) return;
  if (effect == Effect::kUsesTop) return ProbeTop(ProbeCall::kGraphEvent, call.offset, kUse);
  if (effect == Effect::kStartsThread) return ProbeTop(ProbeCall::kGraphRoot, call.offset, kHold);
  const MethodDescriptor descriptor = ParseMethodDescriptor(callee.descriptor).value();
  const std::span<const std::string_view> types = descriptor.parameters;
  Keep(types);
  if (effect == Effect::kAccessesAt) {
    Restore(types.first(2));
    Probe(ProbeCall::kGraphAccessAt, call.offset, kAccessAt);
  } else if (effect == Effect::kCopies || effect == Effect::kMayCopy) {
    Restore(types.first(5));
    effect == Effect::kCopies ? out_.Op(Opcode::kAconstNull) : PushKept(types, types.size() - 1);
    Probe(ProbeCall::kGraphCopying, call.offset, kStoreElement);
  } else if (effect == Effect::kReflects) {
    PushKept(types, 0);
    PushKept(types, 2);
    Probe(ProbeCall::kGraphReflecting, call.offset, kStoreElement);
  }
  Restore(types);
}

void GraphProbes::AfterCall(const Instruction& call) {
  using enum Effect;
  const MemberRef callee = body_.file->pool.Member(call.index);
  const Effect effect = EffectOf(call, callee);
  if (effect == kNone || effect == kUsesTop || effect == kStartsThread) return;
  const MethodDescriptor descriptor = ParseMethodDescriptor(callee.descriptor).value();
  const std::span<const std::string_view> types = descriptor.parameters;
  if (effect == kCopies || effect == kMayCopy) {
    Restore(types.first(5));
    Probe(ProbeCall::kGraphCopied, call.offset, effect == kCopies ? kStoreElement : kHoldsElement);
  } else if (effect == kSetsElement) {
    Restore(types);
    Probe(ProbeCall::kGraphStoredElement, call.offset, kStoreElement);
  } else if (effect == kMaySetElement) {
    Restore(types.first(2));  // as a copy of one element onto itself
    Restore(types.first(2));
    out_.PushInt(1);
    Probe(ProbeCall::kGraphCopied, call.offset, kHoldsElement);
  } else if (effect == kMayPut) {
    // A handle of a compare-and-set gives an int, and one of a compare-and-exchange what it found.
    descriptor.result == "V" ? out_.PushInt(1) : out_.Op(Opcode::kDup);
    if (descriptor.result.starts_with('L')) {
      PushKept(types, 3);
      out_.Call(ProbeCall::kIsSame);
    }
    Restore(types.first(3));
    PushKept(types, types.size() - 2);
    PushKept(types, types.size() - 1);
    Probe(ProbeCall::kGraphMayPut, call.offset, kStoreAt);
  } else if (effect == kReflects) {
    out_.Op(Opcode::kDup);
    Restore(types);
    Probe(ProbeCall::kGraphReflected, call.offset, kStoreElement);
  } else if (effect == kChangesFirst) {
    PushKept(types, 0);
    Probe(ProbeCall::kGraphChanged, call.offset, kHoldsAt);
  } else if (effect != kAccessesAt) {
    effect == kPuts ? out_.PushInt(1) : out_.Op(Opcode::kDup);
    if (effect == kComparesAndExchanges) {
      PushKept(types, 2);
      out_.Call(ProbeCall::kIsSame);
    }
    Restore(types.first(2));  // stored, holder, offset
    PushKept(types, types.size() - 1);
    Probe(ProbeCall::kGraphStoredAt, call.offset, kStoreAt);
  }
  Forget(types);
}

void GraphProbes::Keep(std::span<const std::string_view> types) {
  uint32_t slots = 0;
  for (const std::string_view type : types) slots += SlotsOf(type);
  // The probes of an opaque callee keep its token just past its parameters.
  const uint32_t past_token = slots == 0 ? 0 : slots + 1;
  kept_local_ = out_.ScratchLocals(past_token + slots) + past_token;
  uint32_t local = kept_local_ + slots;
  for (size_t i = types.size(); i-- > 0;)
    out_.Store(SlotType::OfDescriptor(types[i]).tag, local -= SlotsOf(types[i]));
}

void GraphProbes::Restore(std::span<const std::string_view> types) {
  for (size_t i = 0; i < types.size(); ++i) PushKept(types, i);
}

void GraphProbes::PushKept(std::span<const std::string_view> types, size_t which) {
  uint32_t local = kept_local_;
  for (const std::string_view type : types.first(which)) local += SlotsOf(type);
  out_.Load(SlotType::OfDescriptor(types[which]).tag, local);
}

void GraphProbes::Forget(std::span<const std::string_view> types) {
  uint32_t local = kept_local_;
  for (const std::string_view type : types) {
    if (SlotType::OfDescriptor(type).tag == SlotType::kObject) out_.ClearLocal(local);
    local += SlotsOf(type);
  }
}

}  // namespace startrail
