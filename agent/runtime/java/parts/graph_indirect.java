  // The graph's probes for a native method that writes references, where reflection or a method
  // handle calls it, so that no call site names it. `member` is a Method or a MemberName.

  // As in agent/graph/native_writes.h.
  private static final int COPIES = 1;
  private static final int SETS_ELEMENT = 2;
  private static final int PUTS = 3;
  private static final int COMPARES_AND_SETS = 4;

  /** Comes before the JVM calls a method for reflection. */
  @Hidden
  @DontInline
  public static void graphReflecting(Object member, Object[] arguments, int key) {
    if (graph == 0 || !fitsCopy(arguments)) return;
    graphCopying(arguments[0], (int) widen(arguments[1]), arguments[2], (int) widen(arguments[3]),
        (int) widen(arguments[4]), member, key);
  }

  /** Comes after that method has returned. */
  @Hidden
  @DontInline
  public static void graphReflected(
      Object result, Object member, Object receiver, Object[] arguments, int key) {
    if (graph == 0 || arguments == null || arguments.length < 3) return;
    if (fitsCopy(arguments) && nativeWriteOf(member) == COPIES) {
      graphCopied(arguments[0], (int) widen(arguments[1]), arguments[2], (int) widen(arguments[3]),
          (int) widen(arguments[4]), key);
    } else if (fitsInt(arguments[1]) && nativeWriteOf(member) == SETS_ELEMENT) {
      graphStoredElement(arguments[0], (int) widen(arguments[1]), arguments[2], key);
    } else if (receiver == unsafe && (fitsInt(arguments[1]) || arguments[1] instanceof Long)) {
      int write = nativeWriteOf(member);
      boolean stored =
          write == COMPARES_AND_SETS ? isTrue(result) : write == PUTS || result == arguments[2];
      Object target = arguments[arguments.length - 1];
      graphMayPut(stored, receiver, arguments[0], widen(arguments[1]), target, member, key);
    }
  }

  /** Comes after a call that may have been one of Unsafe's. */
  @Hidden
  @DontInline
  public static void graphMayPut(
      boolean stored, Object receiver, Object holder, long offset, Object target, Object member, int key) {
    if (graph == 0 || receiver != unsafe || holder == null || nativeWriteOf(member) < PUTS) return;
    graphStoredAt(stored, holder, offset, target, withKind(key, STORE_AT));
  }

  @Hidden
  @ForceInline
  private static boolean fitsCopy(Object[] arguments) {
    return arguments != null && arguments.length == 5
        && fitsInt(arguments[1]) && fitsInt(arguments[3]) && fitsInt(arguments[4]);
  }

  @Hidden
  @ForceInline
  private static boolean fitsInt(Object box) {
    return box instanceof Integer || box instanceof Character || box instanceof Short || box instanceof Byte;
  }

  /** Unboxes as reflection does. The box's own methods have probes. */
  @Hidden
  @DontInline
  private static long widen(Object box) {
    long[] number = new long[1];
    Array.set(number, 0, box);
    return number[0];
  }

  @Hidden
  @DontInline
  private static boolean isTrue(Object box) {
    boolean[] truth = new boolean[1];
    Array.set(truth, 0, box);
    return truth[0];
  }

  @Hidden
  private static native int nativeWriteOf(Object member);
