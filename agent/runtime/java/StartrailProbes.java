package java.lang;

import java.lang.reflect.Array;
import jdk.internal.misc.Unsafe;
import jdk.internal.vm.annotation.DontInline;
import jdk.internal.vm.annotation.ForceInline;
import jdk.internal.vm.annotation.Hidden;
import jdk.internal.vm.annotation.Stable;

/**
 * What rewritten code calls. It lives in java.lang, where every module and loader can reach it.
 *
 * <p>All other Java code has probes, so this class may call only itself and native methods, unless
 * it mutes the thread. It allocates nothing, and keeps no object alive. More of its members are in
 * parts/.
 */
public final class StartrailProbes {
  // As in proto/flow/flow.h.
  private static final int OPERAND = 1 << 31;
  private static final int CAUGHT = 1 << 29;
  private static final int UNWOUND = 2 << 29;
  private static final int REACHED = 3 << 29;
  private static final int TOKEN = (1 << 29) - 1;

  // As in agent/buffers/rings.h.
  private static final long ORIGIN = 0x2a0004;
  private static final long LAP = 1 << 16;
  private static final long MUTED_CURSOR = 2 * LAP;

  // As in agent/buffers/counter_tables.h.
  private static final int COUNTERS = 1 << 22;
  private static final long INSTANCE_COUNTERS = 8L * COUNTERS;
  private static final long MUTED_COUNTERS = 48L * COUNTERS;

  // As in probe_stores.cc.
  private static final int FILTERED = -1;
  private static final int UNCHECKED = 1;
  private static final int COUNTED = 3;
  private static final int PAUSED = 4;

  // As in untraced_callers.cc.
  private static final int FILTER_BYTES = 1 << 22;

  // As in probe_calls.h.
  private static final int REPORT_KINDS = 32;
  private static final int FIRST_EVENT_REPORT = 8;

  // As in opaque_callee.h.
  private static final int IS_ARRAY = 2;
  private static final int INHERITS_CLONE = 4;

  /** Set once the stack has run out, as probes near its end may have been skipped. */
  public static boolean overflowed;

  /** Null until the JVM has started; before that, every probe goes through native code. */
  @Stable private static Unsafe unsafe;
  /**
   * Whether probes are unchecked, checked, counters or paused; 0 until the JVM has started. After
   * N pauses it is PAUSED + N, and they are checked.
   */
  @Stable private static int stores;
  /** -1 where loads, and stores, keep their order, as on x86-64; else 1. A 0 would not be folded. */
  @Stable private static int weakOrder;
  /** The address from which a thread's counters are found. */
  @Stable private static long counters;
  /** The address of a byte for each token, which filtered probes look at before they store it. */
  @Stable private static long filter;
  /** How many threads wait for a monitor. */
  private static volatile int contenders;

  /** How many exceptions have been sent to other threads, and have not yet reached a probe. */
  private static volatile int stopping;

  static {
    // Links a native method, which is the agent's cue to register those below. From anywhere
    // else, the JVM would print a warning.
    StartrailProbes.class.getClass();
  }

  private StartrailProbes() {}

  // The stores are spelled out, as each call here would be more work for the JIT at every probe.
  @Hidden
  @ForceInline
  public static void path(int word) {
    if (stores != UNCHECKED) {
      if (stores == COUNTED && word < COUNTERS) {
        long counter = counters + Thread.currentCarrierThread().startrailCounters + 8L * word;
        unsafe.putLong(null, counter, unsafe.getLong(null, counter) + 1);
      } else if (stores != PAUSED) {
        checked(1, word, 0, 0);
      }
      return;
    }
    Thread thread = Thread.currentCarrierThread();
    long cursor = thread.startrailCursor;
    unsafe.putInt(null, cursor + ORIGIN, word);
    thread.startrailCursor = cursor + 4 & ~LAP;
  }

  @Hidden
  @ForceInline
  private static void path(int token, int operand) {
    if (stores != UNCHECKED) {
      if (stores != PAUSED) checked(2, token, operand | OPERAND, 0);
      return;
    }
    Thread thread = Thread.currentCarrierThread();
    long cursor = thread.startrailCursor;
    unsafe.putInt(null, cursor + ORIGIN, token);
    cursor = cursor + 4 & ~LAP;
    unsafe.putInt(null, cursor + ORIGIN, operand | OPERAND);
    thread.startrailCursor = cursor + 4 & ~LAP;
  }

  @Hidden
  @ForceInline
  private static void path(int token, int first, int second) {
    if (stores != UNCHECKED) {
      if (stores != PAUSED) checked(3, token, first | OPERAND, second | OPERAND);
      return;
    }
    Thread thread = Thread.currentCarrierThread();
    long cursor = thread.startrailCursor;
    unsafe.putInt(null, cursor + ORIGIN, token);
    cursor = cursor + 4 & ~LAP;
    unsafe.putInt(null, cursor + ORIGIN, first | OPERAND);
    cursor = cursor + 4 & ~LAP;
    unsafe.putInt(null, cursor + ORIGIN, second | OPERAND);
    thread.startrailCursor = cursor + 4 & ~LAP;
  }

  @Hidden
  @ForceInline
  private static void checked(int count, int word, int first, int second) {
    Unsafe memory = unsafe;
    if (memory != null) {
      if (stores == FILTERED && word > 0 && memory.getByte(null, filter + word % FILTER_BYTES) != 0) {
        if (!muted()) beforeWord(word);
      }
      Thread thread = Thread.currentCarrierThread();
      long cursor = thread.startrailCursor;
      // A window from before a pause is void: the thread has to join the flow again.
      int pauses = stores - PAUSED;
      if (cursor < thread.startrailLimit && (pauses <= 0 || pauses == thread.startrailPauses)) {
        memory.putInt(null, cursor + ORIGIN, word);
        if (count > 1) memory.putInt(null, cursor + ORIGIN + 4, first);
        if (count > 2) memory.putInt(null, cursor + ORIGIN + 8, second);
        thread.startrailCursor = cursor + 4 * count;
        return;
      }
    }
    refill(word, first, second);
  }

  /** Gets a thread that has had no event its ring or its counters, as no probe asks for those. */
  @Hidden
  @DontInline
  public static void openWindow() {
    if (stores != UNCHECKED && stores != COUNTED) return;
    if (Thread.currentCarrierThread().startrailLimit == 0) refill(0, 0, 0);
  }

  @Hidden
  @DontInline
  private static void refill(int word, int first, int second) {
    Thread thread = unsafe == null ? null : Thread.currentCarrierThread();
    if (thread == null || thread.startrailLimit >= 0) append(thread, word, first, second);
  }

  @Hidden
  @ForceInline
  private static int idOf(Class<?> type, Object instance) {
    int id = type.startrailId;
    return id != 0 ? id : identify(type, instance);
  }

  @Hidden
  @ForceInline
  private static boolean has(Class<?> type, int trait) {
    int traits = type.startrailTraits;
    return ((traits != 0 ? traits : findTraits(type)) & trait) != 0;
  }

  @Hidden
  @ForceInline
  public static void withReceiver(Object receiver, int token) {
    if (stores != PAUSED) path(token, receiver == null ? 0 : idOf(receiver.getClass(), receiver));
  }

  /** For a call whose path is implied. */
  @Hidden
  @ForceInline
  public static void receiver(Object receiver) {
    path((receiver == null ? 0 : idOf(receiver.getClass(), receiver)) | OPERAND);
  }

  /** For methods that change the current thread, where C2 loses the stores of inlined probes. */
  @Hidden
  @DontInline
  public static void pathApart(int word) {
    path(word);
  }

  @Hidden
  @DontInline
  public static void withReceiverApart(Object receiver, int token) {
    withReceiver(receiver, token);
  }

  @Hidden
  @ForceInline
  public static void instance(Class<?> type, int token) {
    if (stores == PAUSED) return;
    int id = idOf(type, null);
    if (stores != COUNTED || token >= COUNTERS) {
      path(token, id);
      return;
    }
    long table = counters + Thread.currentCarrierThread().startrailCounters;
    long counter = table + INSTANCE_COUNTERS + 16L * token;
    unsafe.putLong(null, counter + 8, id | OPERAND);
    unsafe.putLong(null, counter, unsafe.getLong(null, counter) + 1);
  }

  @Hidden
  @ForceInline
  public static void array(Object array, int length, int token) {
    if (stores != PAUSED) path(token, idOf(array.getClass(), array), length);
  }

  /** For a new object of any kind, or null if there was none. */
  @Hidden
  @ForceInline
  public static void made(Object object, int token) {
    if (object == null || stores == PAUSED) return;
    array(object, has(object.getClass(), IS_ARRAY) ? Array.getLength(object) : 0, token);
  }

  /** Gives the result of a call to clone if Object's own method made it, or else null. */
  @Hidden
  @ForceInline
  public static Object ifCloned(Object receiver, Object result) {
    return ifSuperCloned(result, receiver.getClass());
  }

  @Hidden
  @ForceInline
  public static Object ifSuperCloned(Object result, Class<?> superclass) {
    return has(superclass, INHERITS_CLONE) ? result : null;
  }

  /** Gives the token if a call on the receiver reaches the method that the trait stands for. */
  @Hidden
  @ForceInline
  public static int ifReaches(Object receiver, int trait, int token) {
    return receiver == null ? 0 : ifInherits(receiver.getClass(), trait, token);
  }

  @Hidden
  @ForceInline
  public static int ifInherits(Class<?> type, int trait, int token) {
    return trait == 0 || has(type, trait) ? token : 0;
  }

  @Hidden
  @ForceInline
  public static void pathIf(int firstToken, int node) {
    if ((firstToken & TOKEN) != 0) path((firstToken & TOKEN) + node);
  }

  @Hidden
  @ForceInline
  public static void pathUnless(int locksLeft, int token) {
    if (locksLeft == 0) path(token);
  }

  /**
   * Gives the opaque method that a MemberName stands for, as PackLinkedCallee packs it, or else 0.
   * The caller reads what is known from a field of the member, which this class has no access to.
   */
  @Hidden
  @ForceInline
  public static int linked(Object member, int known) {
    if (known == 0) known = findCallee(member);
    return known < 0 ? 0 : known;
  }

  @Hidden
  @ForceInline
  public static int ifLinkedOn(Object receiver, int callee, boolean dispatches) {
    if (callee == 0) return 0;
    return ifReaches(receiver, dispatches && callee > TOKEN ? 2 << (callee >>> 29) : 0, callee);
  }

  @Hidden
  @ForceInline
  public static Object ifLinkedClone(Object result, int callee) {
    return 2 << (callee >>> 29) == INHERITS_CLONE ? result : null;
  }

  /** Class files from before Java 5 can name a class only through an array of it. */
  @Hidden
  @ForceInline
  public static Class<?> elementClass(Object array) {
    Class<?> element = array.getClass().startrailElement;
    return element != null ? element : findElementClass(array.getClass());
  }

  /** The low bits of takenWhen stand for less, equal and greater. */
  @Hidden
  public static void compare(int left, int right, int takenWhen, int token) {
    path(token, takenWhen >> (left < right ? 0 : left == right ? 1 : 2) & 1);
  }

  @Hidden
  public static void compare(Object left, Object right, int takenWhen, int token) {
    path(token, takenWhen >> (left == right ? 1 : 0) & 1);
  }

  @Hidden
  public static void switchKey(int key, int token) {
    path(token, key >>> 16, key & 0xffff);
  }

  @Hidden
  @DontInline
  public static void caught(Object exception, int token) {
    if (exception instanceof StackOverflowError) overflowed = true;
    int word = stopping == 0 || muted() ? token | CAUGHT : afterStop(exception, token | CAUGHT);
    if (word != 0) uncounted(word);
  }

  @Hidden
  @DontInline
  public static void unwound(Object exception, int token) {
    if (exception instanceof StackOverflowError) overflowed = true;
    int word = stopping == 0 || muted() ? token | UNWOUND : afterStop(exception, token | UNWOUND);
    if (word != 0) uncounted(word);
  }

  /** Comes first where other probes run ahead of `unwound`. */
  @Hidden
  @DontInline
  public static void unwinding(Object exception, int token) {
    if (stopping != 0 && !muted()) locateStop(exception, token);
  }

  /** `caught` or `unwound`, after the exception's records. The handler is an offset, or -1. */
  @Hidden
  @DontInline
  public static void exception(Object exception, int token, int offset, int handler) {
    if (exception instanceof StackOverflowError) overflowed = true;
    try {
      if (stores != PAUSED && !muted()) {
        recordException(exception, idOf(exception.getClass(), exception), token, offset, handler);
      }
    } catch (StackOverflowError noRoom) {
      overflowed = true;
    }
    int word = token | (handler < 0 ? UNWOUND : CAUGHT);
    if (stopping != 0 && !muted()) word = afterStop(exception, word);
    if (word != 0) uncounted(word);
  }

  /** Tells a reader that sees no counters that code has run since the last exception. */
  @Hidden
  @DontInline
  public static void reached(int token) {
    uncounted(token | REACHED);
  }

  /** Keeps these words out of the profile of `path`, so that the JIT leaves its slow way out. */
  @Hidden
  @ForceInline
  private static void uncounted(int word) {
    if (stores == COUNTED) {
      checked(1, word, 0, 0);
    } else {
      path(word);
    }
  }

  /** Sorts what came out of a probe: an overflow is thrown, and anything else is given back. */
  @Hidden
  @DontInline
  public static Throwable passOn(Throwable exception) throws Throwable {
    if (exception instanceof StackOverflowError) throw exception;
    return exception;
  }

  @Hidden
  @ForceInline
  private static boolean muted() {
    return unsafe != null && Thread.currentCarrierThread().startrailLimit < 0;
  }

  /** The slow probe. The site is a Report of probe_calls.h and an offset. */
  @Hidden
  @DontInline
  public static void report(Object object, int value, int token, int method, int site) {
    if (muted() || stores == PAUSED && site % REPORT_KINDS >= FIRST_EVENT_REPORT) return;
    record(object, object == null ? 0 : idOf(object.getClass(), object), value, token, method, site);
  }

  /** The same with the id of the class itself. */
  @Hidden
  @DontInline
  public static void reportClass(Class<?> type, int value, int token, int method, int site) {
    if (!muted()) record(type, idOf(type, null), value, token, method, site);
  }

  @Hidden
  @ForceInline
  public static void reportIfContended(Object monitor, int value, int token, int method, int site) {
    if (contenders != 0) report(monitor, value, token, method, site);
  }

  @Hidden
  @ForceInline
  public static long mute() {
    if (unsafe == null) return -1;
    Thread thread = Thread.currentCarrierThread();
    long limit = thread.startrailLimit;
    if (limit >= 0) {
      thread.startrailSavedCursor = thread.startrailCursor;
      thread.startrailCursor = MUTED_CURSOR;
      thread.startrailSavedCounters = thread.startrailCounters;
      thread.startrailCounters = MUTED_COUNTERS;
      thread.startrailLimit = -1;
    }
    return limit;
  }

  @Hidden
  @ForceInline
  public static void unmute(long limit) {
    if (limit < 0) return;
    Thread thread = Thread.currentCarrierThread();
    // If native code has opened a window meanwhile, the old one is out of date.
    if (thread.startrailLimit >= 0) return;
    thread.startrailCursor = thread.startrailSavedCursor;
    thread.startrailCounters = thread.startrailSavedCounters;
    thread.startrailLimit = limit;
  }

  /** Gives this class if the name is its own, or else null. */
  @Hidden
  public static Class<?> ownClass(String name) {
    return name != null && isOwnName(name) ? StartrailProbes.class : null;
  }

  @Hidden
  public static boolean isOwnClass(Class<?> type) {
    return type == StartrailProbes.class;
  }

  /** Records how far the caller's caller has come on its path. */
  @Hidden
  public static native void catchUp();

  @Hidden
  public static native void mounting(Object virtualThread);

  @Hidden
  public static native void enteringContinuation();

  @Hidden
  public static native void leftContinuation(Object continuation);

  @Hidden
  private static native void beforeWord(int word);

  @Hidden
  private static native void append(Thread thread, int word, int first, int second);

  @Hidden
  private static native void record(
      Object object, int classId, int value, int token, int method, int site);

  @Hidden
  private static native void recordException(
      Object exception, int classId, int token, int offset, int handler);

  @Hidden
  private static native int identify(Class<?> type, Object instanceOrNull);

  @Hidden
  private static native int findTraits(Class<?> type);

  @Hidden
  private static native int findCallee(Object member);

  @Hidden
  private static native void locateStop(Object exception, int token);

  /** Gives the word to record for an exception that may have come at any instruction, or 0. */
  @Hidden
  private static native int afterStop(Object exception, int word);

  @Hidden
  private static native Class<?> findElementClass(Class<?> arrayType);

  @Hidden
  private static native boolean isOwnName(String name);
}
