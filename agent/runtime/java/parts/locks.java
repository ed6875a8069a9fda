  // The probe of monitors. docs/design/probes.md has the layout of what it stages.

  // As in staged_records.h.
  private static final int IS_ENTER = 1 << 26;
  private static final int IS_EXIT = 1 << 27;
  private static final int LOCK_BYTES = 40;
  private static final int ID_CELLS = 64;
  private static final int ID_CELL_BYTES = 32;

  // As in staged_locks.cc.
  private static final int WITH_TIME = 2;
  private static final int WITH_ID = 4;
  private static final int WIDE_REFERENCES = 8;

  /** What to stage for an enter or an exit; 0 if they go to native code. */
  @Stable private static int stagesLocks;
  /** The address of the JVM's count of collections. */
  @Stable private static long collections;
  /** The offset of Thread.startrailMonitor. C2 would not inline a read if it knew the field. */
  private static long monitorOffset;

  /** Takes what `report` takes. The value is 1 for an exit. */
  @Hidden
  @DontInline
  public static void monitor(Object monitor, int isExit, int token, int method, int site) {
    if (stagesLocks != 0 && stores != PAUSED && token == 0 && monitor != null
        && (isExit == 0 || contenders == 0)) {
      Thread thread = Thread.currentCarrierThread();
      if (thread.startrailLimit < 0) return;
      long stage = hasWindow(thread) ? thread.startrailStage : 0;
      if (stage != 0 && unsafe.getLong(null, stage) <= STAGE_BYTES - LOCK_BYTES) {
        long kinds = (isExit == 0 ? IS_ENTER : IS_EXIT) | site / REPORT_KINDS;
        stageLock(thread, stage, monitor, (long) method << 32 | kinds);
        return;
      }
      lacksStage(thread);
    }
    report(monitor, 0, token, method, site);
  }

  @Hidden
  @ForceInline
  private static void stageLock(Thread thread, long stage, Object monitor, long head) {
    long type = idOf(monitor.getClass(), monitor);
    long id = (stagesLocks & WITH_ID) == 0 ? 0 : idOfMonitor(thread, stage, monitor);
    long time = (stagesLocks & WITH_TIME) == 0 ? 0 : System.nanoTime();
    long used = unsafe.getLong(null, stage);
    long at = stage + 8 + used;
    unsafe.putLong(null, at, thread.startrailCursor);
    unsafe.putLong(null, at + 8, head);
    unsafe.putLong(null, at + 16, time);
    unsafe.putLong(null, at + 24, id);
    unsafe.putLong(null, at + 32, type);
    if (weakOrder < 0) {
      unsafe.putLong(null, stage, used + LOCK_BYTES);
    } else {
      publish(stage, used + LOCK_BYTES);
    }
  }

  /** An address stands for one object until the next collection. */
  @Hidden
  @ForceInline
  private static long idOfMonitor(Thread thread, long stage, Object monitor) {
    int before = unsafe.getIntVolatile(null, collections);
    long address;
    try {
      thread.startrailMonitor = monitor;
      address =
          (stagesLocks & WIDE_REFERENCES) != 0
              ? unsafe.getLongVolatile(thread, monitorOffset)
              : unsafe.getIntVolatile(thread, monitorOffset);
    } finally {
      thread.startrailMonitor = null;
    }
    long cell = stage - ID_CELL_BYTES * (1 + (address * 0x9e3779b97f4a7c15L >>> 32 & ID_CELLS - 1));
    if (unsafe.getLong(null, cell) == address
        && unsafe.getInt(null, cell + 8) == unsafe.getIntVolatile(null, collections)) {
      return unsafe.getLong(null, cell + 16);
    }
    long id = findObjectId(monitor);
    // The address comes last, as the stack may run out at any of these.
    unsafe.putLong(null, cell, 0);
    unsafe.putInt(null, cell + 8, before);
    unsafe.putLong(null, cell + 16, id);
    unsafe.putLong(null, cell, address);
    return id;
  }

  @Hidden
  private static native void lacksStage(Thread thread);

  @Hidden
  private static native long findObjectId(Object object);
