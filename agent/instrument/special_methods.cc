#include "agent/instrument/special_methods.h"

#include <algorithm>

#include "base/checksum.h"
#include "classfile/code.h"
#include "classfile/test_methods.h"

namespace startrail {
namespace {

// The JVM needs to know these, for stack walks and finalizers, but compiles their bytecode.
bool IsMarkerIntrinsic(std::string_view owner, std::string_view name) {
  return (owner == "java/lang/Object" && name == "<init>") ||
         (owner == "java/lang/reflect/Method" && name == "invoke") || name == "forEachRemaining" ||
         owner == "jdk/internal/vm/Continuation";
}

// Even the interpreter has code of its own for most of these.
bool StaysIntrinsic(std::string_view owner, std::string_view name, std::string_view descriptor) {
  if (owner == "java/lang/Math") {
    return IsAny(name, {"sin", "cos", "tan", "sinh", "tanh", "cbrt", "sqrt", "log", "log10", "pow",
                        "exp", "fma"}) ||
           (name == "abs" && descriptor == "(D)D");
  }
  if (owner == "java/lang/StrictMath") return name == "sqrt";
  if (owner == "java/lang/Float") return IsAny(name, {"float16ToFloat", "floatToFloat16"});
  if (owner == "java/lang/Thread") return name == "onSpinWait";
  return IsAny(owner, {"java/lang/ref/Reference", "java/util/zip/CRC32C",
                       "java/lang/invoke/MethodHandleImpl"}) ||
         owner.starts_with("jdk/internal/vm/vector/");
}

bool IsEmptyFinalizer(const ClassFile& file, const Member& method) {
  if (file.NameOf(method) != "finalize" || file.DescriptorOf(method) != "()V") return false;
  const Attribute* attribute = file.Find(method.attributes, "Code");
  if (attribute == nullptr) return false;
  const absl::StatusOr<Code> code = ParseCode(attribute->bytes);
  return code.ok() && code->bytecode.size() == 1;
}

// The JVM makes these when an instruction fails.
bool IsThrownByJvm(std::string_view owner) {
  constexpr std::string_view kPackage = "java/lang/";
  if (!owner.starts_with(kPackage)) return false;
  const std::string_view name = owner.substr(kPackage.size());
  return (name.ends_with("Error") && name != "Error") ||
         IsAny(name, {"NullPointerException", "ArithmeticException", "ArrayStoreException",
                      "ArrayIndexOutOfBoundsException", "ClassCastException",
                      "NegativeArraySizeException", "IllegalMonitorStateException",
                      "ClassNotFoundException"});
}

bool IsCalledByJvm(std::string_view owner, std::string_view name) {
  if (name == "<init>") return IsThrownByJvm(owner);
  if (owner == "java/lang/invoke/MethodHandleNatives") {
    return IsAny(name, {"linkDynamicConstant", "linkMethodHandleConstant", "findMethodHandleType"});
  }
  return name == "<clinit>" ||
         (owner == "sun/instrument/InstrumentationImpl" && name == "transform");
}

// A thread that attaches constructs its own object. The JVM's hidden thread sends notifications,
// which it starts by describing the memory in use.
bool MayStartUnseenThread(std::string_view owner, std::string_view name) {
  return (IsAny(owner, {"java/lang/Thread", "java/lang/management/MemoryUsage"}) &&
          name == "<init>") ||
         (owner == "sun/management/Sensor" && name == "trigger") ||
         (owner == "com/sun/management/internal/GarbageCollectorExtImpl" &&
          name == "createGCNotification");
}

}  // namespace

Treatment TreatmentOf(const ClassFile& file, const Member& method, bool privileged) {
  if (IsEmptyFinalizer(file, method)) return Treatment::kEmptyFinalizer;
  if (!privileged) return Treatment::kOrdinary;
  const std::string_view name = file.NameOf(method);
  const bool candidate =
      file.HasAnnotation(method, "Ljdk/internal/vm/annotation/IntrinsicCandidate;") ||
      file.HasAnnotation(method, "Ljdk/internal/HotSpotIntrinsicCandidate;");
  if ((method.access_flags & kAccNative) != 0) {
    // Object's are linked before the JVM can say which method it links.
    if (file.name() == "java/lang/Object") return Treatment::kOpaque;
    // Those of method handles and their kin stand for other calls, and have no frames.
    if (!candidate || file.name().starts_with("java/lang/invoke/")) return Treatment::kOrdinary;
    return HasOpaqueCallees(file.name()) ? Treatment::kOpaque : Treatment::kIntrinsic;
  }
  if (!candidate || IsMarkerIntrinsic(file.name(), name)) return Treatment::kOrdinary;
  return StaysIntrinsic(file.name(), name, file.DescriptorOf(method)) ? Treatment::kOpaque
                                                                      : Treatment::kIntrinsic;
}

bool HasOpaqueCallees(std::string_view owner) {
  constexpr std::string_view kPackage = "java/lang/";
  if (owner.starts_with(kPackage)) {
    return IsAny(owner.substr(kPackage.size()),
                 {"Object", "System", "Class", "Thread", "VirtualThread", "Math", "StrictMath",
                  "Float", "Double", "reflect/Array", "ref/Reference", "ref/PhantomReference",
                  "invoke/MethodHandleImpl"});
  }
  return IsAny(owner, {"jdk/internal/misc/Unsafe", "jdk/internal/reflect/Reflection",
                       "jdk/internal/vm/Continuation", "jdk/internal/vm/vector/VectorSupport",
                       "java/util/zip/CRC32", "java/util/zip/CRC32C", "java/util/zip/Adler32"});
}

bool IsInstant(std::string_view owner, std::string_view name) {
  if (owner == "jdk/internal/misc/Unsafe") {
    return name.starts_with("get") || name.starts_with("put") || name.starts_with("compareAnd") ||
           name.ends_with("Fence");
  }
  if (owner == "java/lang/Object") return IsAny(name, {"getClass", "hashCode"});
  if (owner == "java/lang/System") return name != "arraycopy";
  if (owner == "java/lang/Class") return name != "isAssignableFrom";
  return owner.starts_with("java/lang/ref/") ||
         IsAny(owner, {"java/lang/Math", "java/lang/StrictMath", "java/lang/Float",
                       "java/lang/Double", "java/lang/Thread", "java/lang/VirtualThread"});
}

bool MayRunOnTheWayToACallee(const MemberRef& method) {
  if (method.name == "<init>") return IsThrownByJvm(method.owner);
  if (method.name == "transform") return method.descriptor.starts_with("(Ljava/lang/Module;");
  return IsAny(method.name, {"<clinit>", "loadClass", "checkPackageAccess", "findNative"});
}

bool EndsWithCalleesReturn(const ClassFile& caller, const MemberRef& callee) {
  // The JVM registers a finalizer after the constructor's last word, and a subclass may have one.
  if (callee.owner == "java/lang/Object" && callee.name == "<init>") {
    return (caller.access_flags & kAccFinal) != 0 &&
           std::ranges::none_of(caller.methods, [&](const Member& method) {
             return caller.NameOf(method) == "finalize";
           });
  }
  // An opaque method has no frame in the flow if it is called by way of a subclass.
  if (IsAny(callee.name, {"currentThread", "onSpinWait", "reachabilityFence"}))
    return HasOpaqueCallees(callee.owner);
  // An empty finalizer has no probes, and most methods of these classes stand for others.
  return callee.name != "finalize" &&
         !IsAny(callee.owner, {"java/lang/invoke/MethodHandle", "java/lang/invoke/VarHandle"});
}

bool WaitsWithVirtualThread(const ClassFile& file, const Member& method) {
  const std::string_view owner = file.name();
  const std::string_view name = file.NameOf(method);
  if (owner.starts_with("java/lang/VirtualThread")) {
    return name.starts_with("park") || IsAny(name, {"run", "sleepNanos", "yieldContinuation"});
  }
  if (owner == "jdk/internal/vm/Continuation") {
    return IsAny(name, {"enter", "enter0", "yield", "yield0"});
  }
  if (owner == "java/util/concurrent/locks/LockSupport") return name.starts_with("park");
  // The `acquire` that takes a node is the one that queues.
  return owner.starts_with("java/util/concurrent/locks/AbstractQueued") &&
         (name.starts_with("await") ||
          (name == "acquire" && file.DescriptorOf(method).starts_with("(L")));
}

std::optional<int32_t> HashSeedOf(const ClassFile& file, const Member& method) {
  const auto is_test = [&](const Member& candidate) {
    const TestRole role = TestRoleOf(file, candidate);
    return role == TestRole::kTest || role == TestRole::kFactory;
  };
  // Tests come in any order, so set-up cannot go by how often it has run. A benchmark has a JVM of
  // its own, and needs no seed.
  const bool sets_up = file.NameOf(method) == "<init>"
                           ? std::ranges::any_of(file.methods, is_test)
                           : TestRoleOf(file, method) == TestRole::kSetUp;
  if (!sets_up && !is_test(method)) return std::nullopt;
  const uint64_t hash = ChecksumOf(std::string(file.name()).append(file.NameOf(method)));
  return static_cast<int32_t>(hash << 1 | (sets_up ? 0 : 1));
}

ProbeDuties DutiesOf(const ClassFile& file, const Member& method, const ProbeSelection& selection) {
  const std::string_view owner = file.name();
  const std::string_view name = file.NameOf(method);
  ProbeDuties duties;
  duties.answers_for_probes = name == "loadClass" && (method.access_flags & kAccStatic) == 0 &&
                              file.DescriptorOf(method) == "(Ljava/lang/String;)Ljava/lang/Class;";
  duties.admits_probes = owner == "java/lang/ClassLoader" && name == "checkPackageAccess";
  duties.opens_window = MayStartUnseenThread(owner, name);
  duties.catches_up =
      selection.instructions &&
      (duties.answers_for_probes || duties.admits_probes || IsCalledByJvm(owner, name));
  duties.interrupts_unwinding =
      selection.marks_restarts &&
      (duties.catches_up || (owner == "java/lang/Throwable" && name == "<init>"));
  duties.names_object = selection.allocation_ids && owner == "java/lang/Object" && name == "<init>";
  duties.renames = owner == "java/lang/Thread" && name == "setName";
  duties.mounts = owner == "java/lang/VirtualThread" && name == "runContinuation";
  duties.shows_transitions = owner == "java/lang/VirtualThread" && name.starts_with("switchTo");
  duties.switches_stacks = owner == "jdk/internal/vm/Continuation" && name == "run";
  duties.yields = owner == "jdk/internal/vm/Continuation" && name == "yield0";
  duties.pins_salt =
      selection.repeatable && owner == "java/util/ImmutableCollections" && name == "<clinit>";
  return duties;
}

}  // namespace startrail
