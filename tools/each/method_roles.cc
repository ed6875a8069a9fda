#include "tools/each/method_roles.h"

#include <array>
#include <optional>
#include <span>
#include <string_view>

#include "absl/strings/str_split.h"
#include "tools/each/lazy_code.h"

namespace startrail {
namespace {

using Role = MethodRole;

// Each list has names joined by spaces. A final * stands for any end, and a class's name also for
// the classes inside it. The first rule that matches holds.
struct RoleRule {
  Role role;
  const char* classes;
  const char* methods = "*";
};

constexpr auto kRoleRules = std::to_array<RoleRule>({
    {Role::kLoads, "*", "<clinit> loadClass"},
    {Role::kLoads, "java.lang.ClassLoader",
     "checkPackageAccess findNative addClass define* loadLibrary"},
    {Role::kLoads, "sun.instrument.* java.util.ServiceLoader jdk.internal.loader.*"},
    {Role::kLoads, "jdk.internal.access.SharedSecrets jdk.internal.misc.SharedSecrets"},

    // Linkage, and the forms that a method handle takes on as it gets hot.
    {Role::kLoads,
     "java.lang.invoke.MethodHandleNatives java.lang.invoke.MethodHandles "
     "java.lang.invoke.InvokerBytecodeGenerator java.lang.invoke.LambdaFormEditor "
     "java.lang.invoke.LambdaMetafactory java.lang.invoke.VarForm "
     "java.lang.invoke.MethodHandleImpl$CountingWrapper"},
    {Role::kLoads, "java.lang.invoke.*",
     "accessModeType asType* asSpreader* makeImpl prepare compileToBytecode updateForm "
     "checkCustomized "
     "maybeCustomize checkGenericType checkVarHandleGenericType ensureInitialized "
     "internalMemberNameEnsureInit staticBaseEnsureInit getMethodHandle"},

    // Caches that the first use fills. Even the code that finds the entry differs then.
    {Role::kLoads, "java.lang.Class",
     "forName getName getSimpleName getCanonicalName getPackage* getInterfaces reflectionData "
     "privateGet* getEnumConstantsShared enumConstantDirectory annotationData getGenericInfo"},
    {Role::kLoads, "java.lang.reflect.*",
     "acquire* checkAccess checkCanSetAccessible getFieldAccessor getOverrideFieldAccessor "
     "getGenericInfo declaredAnnotations getProxyConstructor hashCode"},
    {Role::kLoads,
     "jdk.internal.reflect.ReflectionFactory jdk.internal.reflect.MethodAccessorGenerator "
     "sun.reflect.generics.* java.lang.ClassValue java.lang.ThreadLocal sun.util.locale.* "
     "sun.util.resources.* sun.util.cldr.* sun.security.jca.* java.util.logging.LogManager"},
    {Role::kLoads,
     "java.util.Locale java.util.TimeZone java.util.Currency java.util.ResourceBundle",
     "getDefault* getInstance getTimeZone getBundle* toZoneId hashCode"},
    {Role::kLoads, "java.text.DecimalFormatSymbols java.text.DateFormatSymbols java.util.Formatter",
     "getInstance* initialize* getDecimalFormatSymbols getZero zero"},
    {Role::kLoads, "java.nio.charset.Charset", "forName defaultCharset lookup"},
    {Role::kLoads, "java.time.zone.ZoneRulesProvider", "getRules"},
    {Role::kLoads, "java.math.BigDecimal", "bigTenToThe"},
    {Role::kLoads, "java.io.ObjectStreamClass", "lookup getClassDataLayout getSerialVersionUID"},
    {Role::kLoads, "sun.nio.ch.Util sun.nio.fs.NativeBuffers"},
    {Role::kLoads, "java.util.concurrent.ThreadLocalRandom", "current"},

    // What collections leave to do.
    {Role::kWaits, "java.util.WeakHashMap", "expungeStaleEntries"},
    {Role::kWaits, "java.lang.ref.ReferenceQueue java.lang.ref.Finalizer jdk.internal.ref.*"},
    // A pool starts a thread for whoever happens to find none idle.
    {Role::kWaits, "java.util.concurrent.ThreadPoolExecutor java.util.concurrent.ForkJoinPool",
     "addWorker createWorker"},
    // Loops that try again until no other thread interferes.
    {Role::kWaits, "jdk.internal.misc.Unsafe", "getAndAdd* getAndSet* getAndBitwise*"},
    {Role::kWaits, "java.util.concurrent.atomic.LongAdder java.util.concurrent.atomic.DoubleAdder"},

    // These are data structures like any other.
    {Role::kLibrary,
     "java.util.Properties java.util.stream.* java.util.concurrent.Concurrent* "
     "java.util.concurrent.CopyOnWrite* "
     "java.util.concurrent.atomic.* java.util.concurrent.ThreadLocalRandom "
     "java.util.concurrent.TimeUnit java.util.concurrent.Helpers"},
    {Role::kSchedules,
     "java.util.concurrent.* java.lang.VirtualThread java.lang.ThreadBuilders "
     "java.lang.ThreadGroup java.util.Timer java.util.TimerThread jdk.internal.vm.Continuation "
     "jdk.internal.misc.ThreadFlock"},
    {Role::kSchedules, "java.lang.Thread",
     "<init> of* start* run* join exit sleep* yield* interrupt isAlive getState"},
    {Role::kSchedules, "java.lang.Object", "wait*"},

    // The JVM calls through native code at first, and through generated code later.
    {Role::kReflects, "java.lang.reflect.Method java.lang.reflect.Constructor java.lang.Class",
     "invoke newInstance*"},
    // A branch of a method handle, as in a record's equals, counts its first calls.
    {Role::kReflects, "java.lang.invoke.*", "reinvoke delegate"},
    {Role::kCaches,
     "org.mockito.* net.bytebuddy.* org.objenesis.* org.easymock.* org.powermock.* io.mockk.*"},
});

constexpr auto kHelperRules = std::to_array<RoleRule>({
    {Role::kHelper, "java.lang.invoke.* java.lang.reflect.* jdk.internal.* sun.invoke.*"},
    {Role::kHelper, "java.lang.*",
     "valueOf getClass getModifiers booleanValue byteValue charValue "
     "shortValue intValue longValue floatValue doubleValue"},
    {Role::kHelper, "java.lang.Class java.lang.Object java.lang.Number java.util.Objects"},
});

constexpr auto kLazyRules = std::to_array<RoleRule>({
    {Role::kLoads, "java.lang.String java.lang.Enum java.net.URI", "hashCode"},
    {Role::kLoads, "java.math.BigInteger", "bitLength bitCount getLowestSetBit firstNonzeroIntNum"},
});

bool IsListed(const char* list, std::string_view name, bool is_class) {
  for (const absl::string_view word : absl::StrSplit(list, ' ')) {
    const bool is_prefix = word.back() == '*';
    const size_t length = word.size() - (is_prefix ? 1 : 0);
    if (!name.starts_with(std::string_view(word.data(), length))) continue;
    if (is_prefix || name.size() == length || (is_class && name[length] == '$')) return true;
  }
  return false;
}

std::optional<Role> FindRole(std::span<const RoleRule> rules, const ClassInfo& owner,
                             const MethodInfo& method) {
  for (const RoleRule& rule : rules) {
    if (IsListed(rule.classes, owner.name, /*is_class=*/true) &&
        IsListed(rule.methods, method.name, /*is_class=*/false)) {
      return rule.role;
    }
  }
  return std::nullopt;
}

}  // namespace

MethodRole RoleOf(const Program& program, MethodId id) {
  const ClassInfo& owner = program.ClassOf(id);
  const MethodInfo& method = program.Method(id);
  if (const std::optional<Role> role = FindRole(kRoleRules, owner, method)) return *role;
  const MethodCode* const code = owner.library && !owner.hidden ? program.CodeOf(id) : nullptr;
  if (code != nullptr &&
      (owner.name.ends_with("Cache") || method.name.starts_with("cache") || FillsCache(*code))) {
    return Role::kCaches;
  }
  if (const std::optional<Role> role = FindRole(kHelperRules, owner, method)) return *role;
  if (owner.name.find("$MockitoMock$") != std::string::npos) return Role::kCaches;
  const bool is_lambda = owner.name.find("$$Lambda") != std::string::npos;
  if (is_lambda ? !IsListed("java.* javax.* jdk.* sun.*", owner.name, /*is_class=*/true)
                : !owner.library) {
    return Role::kProgram;
  }
  return is_lambda || IsListed("run call compute exec onCompletion", method.name, false)
             ? Role::kTask
             : Role::kLibrary;
}

uint8_t WarmBytecodesOf(const Program& program, MethodId id) {
  const ClassInfo& owner = program.ClassOf(id);
  const MethodInfo& method = program.Method(id);
  // Later calls go to a twin that only casts its argument, and returns a field of that.
  constexpr uint8_t kTwin = 4;
  if (owner.name == "java.lang.invoke.DirectMethodHandle" && method.name.ends_with("EnsureInit"))
    return kTwin;
  const MethodCode* const code = FindRole(kLazyRules, owner, method) ? program.CodeOf(id) : nullptr;
  return code == nullptr ? 0 : static_cast<uint8_t>(ShortestRun(*code));
}

Booking BookingOf(MethodRole callee, Booking caller) {
  using enum Booking;
  if (caller == kLoading || caller == kWaiting) return caller;
  if (callee == Role::kProgram) return kWork;
  if (callee == Role::kLoads) return kLoading;
  if (caller == kCaching || callee == Role::kCaches) return kCaching;
  if (callee == Role::kWaits) return kWaiting;
  if (callee == Role::kTask) return kWork;
  if (caller == kScheduling || callee == Role::kSchedules) return kScheduling;
  if (callee == Role::kReflects) return kReflecting;
  return callee == Role::kHelper ? caller : kWork;
}

}  // namespace startrail
