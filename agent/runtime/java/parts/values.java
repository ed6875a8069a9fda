  // The probes that record arguments and results. docs/design/probes.md has their layout.

  // As in staged_records.h, values.cc and java_values.h.
  private static final int STAGE_BYTES = 8 * 4095;
  private static final int LACKED_ROOM = 1 << 25;
  private static final int MAX_CHARS = 256;
  private static final int MAX_STAGED_BYTES = 16 + 3 * (16 + 2 * MAX_CHARS);

  /** The offsets of the fields that hold values; 0 unless values are recorded. */
  @Stable private static long stringBytes, stringCoder, firstByte, enumName, narrowBox, wideBox;

  /** Each value is an object or some bits. probe_calls.h describes the kinds. */
  @Hidden
  @ForceInline
  public static void values(
      Object first, long firstBits, Object second, long secondBits, Object third, long thirdBits,
      int kinds, int method) {
    if (stores == PAUSED || muted()) return;
    Thread thread = unsafe == null ? null : Thread.currentCarrierThread();
    if (thread != null && hasWindow(thread)) {
      long stage = thread.startrailStage;
      long used = stage == 0 ? STAGE_BYTES : unsafe.getLong(null, stage);
      if (used > STAGE_BYTES - MAX_STAGED_BYTES) {
        kinds |= LACKED_ROOM;
      } else {
        long head = stage + 8 + used;
        long end = stage(head + 16, kinds & 0xff, first, firstBits);
        end = stage(end, kinds >> 8 & 0xff, second, secondBits);
        end = stage(end, kinds >> 16 & 0xff, third, thirdBits);
        if (end != 0) {
          unsafe.putLong(null, head, thread.startrailCursor);
          unsafe.putLong(null, head + 8, (long) method << 32 | kinds);
          if (weakOrder < 0) {
            unsafe.putLong(null, stage, end - stage - 8);
          } else {
            publish(stage, end - stage - 8);
          }
          return;
        }
      }
    }
    valuesApart(first, firstBits, second, secondBits, third, thirdBits, kinds, method);
  }

  /**
   * The writer must see a record's slots before its stage's count, and that before the words which
   * follow. A volatile store alone would let those pass it.
   */
  @Hidden
  @ForceInline
  private static void publish(long stage, long used) {
    unsafe.putLongVolatile(null, stage, used);
    unsafe.fullFence();
  }

  @Hidden
  @DontInline
  private static void valuesApart(
      Object first, long firstBits, Object second, long secondBits, Object third, long thirdBits,
      int kinds, int method) {
    recordValues(
        first, first == null ? firstBits : idOf(first.getClass(), first),
        second, second == null ? secondBits : idOf(second.getClass(), second),
        third, third == null ? thirdBits : idOf(third.getClass(), third),
        kinds, method);
  }

  @Hidden
  @ForceInline
  private static boolean hasWindow(Thread thread) {
    return thread.startrailLimit > 0
        && (stores <= PAUSED || stores - PAUSED == thread.startrailPauses);
  }

  /** Gives the address after the value, or 0 for an object that needs an id. */
  @Hidden
  @ForceInline
  private static long stage(long at, int kind, Object object, long bits) {
    if (kind == 0 || at == 0) return at;
    if (kind != 'L') return stageNumber(at, kind, bits);
    return object instanceof String ? stageText(at, 'T', object) : stageObject(at, object);
  }

  @Hidden
  @ForceInline
  private static long stageNumber(long at, long head, long number) {
    unsafe.putLong(null, at, head);
    unsafe.putLong(null, at + 8, number);
    return at + 16;
  }

  @Hidden
  @DontInline
  private static long stageObject(long at, Object value) {
    if (value == null) return stageNumber(at, 'N', 0);
    if (value instanceof Enum) {
      Object name = unsafe.getReference(value, enumName);
      long type = value.getClass().startrailId;
      return name == null || type == 0 ? 0 : stageText(at, type << 32 | 'E', name);
    }
    if (value instanceof Integer) return stageNumber(at, 'I', unsafe.getInt(value, narrowBox));
    if (value instanceof Long) return stageNumber(at, 'J', unsafe.getLong(value, wideBox));
    if (value instanceof Double) return stageNumber(at, 'D', unsafe.getLong(value, wideBox));
    return 0;
  }

  @Hidden
  @ForceInline
  private static long stageText(long at, long head, Object string) {
    byte[] bytes = (byte[]) unsafe.getReference(string, stringBytes);
    if (bytes == null) return 0; // its constructor has not got that far
    int coder = unsafe.getByte(string, stringCoder);
    int size = bytes.length < MAX_CHARS << coder ? bytes.length : MAX_CHARS << coder;
    long text = stageNumber(at, head | coder << 8, bytes.length >> coder);
    int whole = size & ~7;
    // Most texts are short, and the JIT gives a loop a long lead-in.
    if (whole > 0) unsafe.putLong(null, text, unsafe.getLong(bytes, firstByte));
    for (int i = 8; i < whole; i += 8) {
      unsafe.putLong(null, text + i, unsafe.getLong(bytes, firstByte + i));
    }
    if (whole == size) return text + size;
    // The eight bytes up to the end may start in the array's header. Low bytes come first.
    int bits = 8 * (size - whole);
    long last = unsafe.getLong(bytes, firstByte + size - 8) >>> 64 - bits;
    unsafe.putLong(null, text + whole, last | 0x2020202020202020L << bits);
    return text + whole + 8;
  }

  @Hidden
  @ForceInline
  public static long bits(float value) {
    return Float.floatToRawIntBits(value);
  }

  @Hidden
  @ForceInline
  public static long bits(double value) {
    return Double.doubleToRawLongBits(value);
  }

  /** The bits of an object are the id of its class. */
  @Hidden
  private static native void recordValues(
      Object first, long firstBits, Object second, long secondBits, Object third, long thirdBits,
      int kinds, int method);
