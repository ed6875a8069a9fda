  // The probes of the object graph. docs/design/graph.md has the rules. A key is a site and a kind.

  // As in proto/graph/graph_words.h.
  private static final int CLOCK = 0;
  private static final int NUMBER = 2;
  private static final int NUMBER2 = 3;
  private static final int TARGET = 4;
  private static final int USE = 5;
  private static final int STORE_ELEMENT = 11;
  private static final int STORE_AT = 13;
  private static final int HOLDS_ELEMENT = 14;
  private static final int HOLDS_AT = 15;
  private static final int READ_RANGE = 16;
  private static final int WRITE_RANGE = 17;
  private static final int BORN = 21;
  private static final int ALLOCATE = 22;
  private static final int FOUND = 23;
  private static final int EXISTING = 24;
  private static final int MIRRORS = 25;
  private static final int KIND_BITS = 5;
  private static final int KIND = (1 << KIND_BITS) - 1;
  private static final int MAX_ID = Integer.MAX_VALUE;

  // As in agent/buffers/graph_stage.h.
  private static final int FIRST_ID = 1 << 26;
  private static final int SHARED_NEXT_ID = 64;
  private static final int STAGE_TIME = 8;
  private static final int STAGE_NEXT_ID = 16;
  private static final int STAGE_END_ID = 24;
  private static final int STAGE_STACK_LOW = 32;
  private static final int STAGE_STACK_HIGH = 40;
  private static final int STAGE_WORDS = 48;
  /** Leaves room for a reading of the clock, and the longest event. */
  private static final int STAGE_FULL = STAGE_WORDS + 8 * (8186 - 4);

  private static final int IDS_AT_ONCE = 1024;

  // As in agent/graph/field_tables.h.
  private static final int WEAK = 1 << 31;
  private static final int CLASSES_IN_TABLE = 1 << 27;

  /** The address of the clock; 0 unless the graph is being recorded. It is set after the others. */
  @Stable private static long graph;
  /** A byte for each id that the JVM may choose, which is 1 once the trace has that object. */
  @Stable private static long announced;
  /** By site: the offset of its field, and the id of the Class object that has a static one. */
  @Stable private static long fieldSites;
  /** By class: the address of the offsets of its instances' references, which end with 0. */
  @Stable private static long referenceFields;

  @Stable private static int hashShift, firstElement, elementSize;
  /** 1 if other events give an instance its id before it reaches Object's constructor. */
  @Stable private static int expectsIds;

  /** Gives 0 unless the thread's uses and allocations are wanted. */
  @Hidden
  @ForceInline
  private static long graphStage() {
    if (graph == 0) return 0;
    Thread thread = Thread.currentCarrierThread();
    long stage = thread.startrailGraph;
    return thread.startrailLimit < 0 ? 0 : stage != 0 ? stage : openStage(thread);
  }

  /** A write of a reference is wanted even under an opaque method. */
  @Hidden
  @ForceInline
  private static long graphStageForStore() {
    if (graph == 0) return 0;
    Thread thread = Thread.currentCarrierThread();
    long stage = thread.startrailGraph;
    return stage != 0 ? stage : openStage(thread);
  }

  /** Gives the address for an event that takes no time of its own. */
  @Hidden
  @ForceInline
  private static long begin(long stage) {
    long at = room(stage);
    // Else an object that came through a race could be used at a time before its birth.
    if (weakOrder > 0) unsafe.fullFence();
    long now = unsafe.getLong(null, graph);
    if (now == unsafe.getLong(null, stage + STAGE_TIME)) return at;
    unsafe.putLong(null, stage + STAGE_TIME, now);
    return put(at, CLOCK, (int) now);
  }

  /** Gives the address for an event that does. No later load can come before this. */
  @Hidden
  @ForceInline
  private static long tick(long stage) {
    long at = room(stage);
    long now;
    do {
      now = unsafe.getLongVolatile(null, graph);
    } while (!unsafe.compareAndSetLong(null, graph, now, now + 1));
    if (now != unsafe.getLong(null, stage + STAGE_TIME)) at = put(at, CLOCK, (int) now);
    unsafe.putLong(null, stage + STAGE_TIME, now + 1);
    return at;
  }

  @Hidden
  @ForceInline
  private static long room(long stage) {
    long at = unsafe.getLong(null, stage);
    if (at <= stage + STAGE_FULL) return at;
    emptyStage();
    return stage + STAGE_WORDS;
  }

  @Hidden
  @ForceInline
  private static long put(long at, int key, int value) {
    unsafe.putLong(null, at, (long) key << 32 | value & 0xffffffffL);
    return at + 8;
  }

  @Hidden
  @ForceInline
  private static void end(long stage, long at) {
    if (weakOrder < 0) {
      unsafe.putLong(null, stage, at);
    } else {
      unsafe.putLongVolatile(null, stage, at);
    }
  }

  @Hidden
  @ForceInline
  private static int withKind(int key, int kind) {
    return key & ~KIND | kind;
  }

  /** An object's id is its identity hash, which is in its header unless it is locked. */
  @Hidden
  @ForceInline
  private static int objectId(long stage, Object object) {
    if (object == null) return 0;
    long mark = unsafe.getLong(object, 0L);
    int id = (int) (mark >>> hashShift) & MAX_ID;
    if ((mark & 3) == 1 && (id >= FIRST_ID || unsafe.getByte(null, announced + id) != 0)) return id;
    return objectIdApart(stage, object, FOUND);
  }

  /** Announces an object whose allocation was not seen, with all that it holds by now. */
  @Hidden
  @DontInline
  private static int objectIdApart(long stage, Object object, int kind) {
    long mark = unsafe.getLongVolatile(object, 0L);
    // The header of an object that this thread has locked may wait on its stack.
    if ((mark & 3) == 0 && mark >= unsafe.getLong(null, stage + STAGE_STACK_LOW)
        && mark < unsafe.getLong(null, stage + STAGE_STACK_HIGH)) {
      int known = (int) (unsafe.getLong(null, mark) >>> hashShift) & MAX_ID;
      if (known >= FIRST_ID) return known;
    }
    int id = hasNoId(mark) ? newId(stage) : 0;
    if (id == 0 || !unsafe.compareAndSetLong(object, 0L, mark, mark | (long) id << hashShift)) {
      id = System.identityHashCode(object);
      if (id >= FIRST_ID || claim(object) == 0) return id;
    }
    int type = idOf(object.getClass(), object);
    int length = lengthOf(object);
    end(stage, put(put(put(begin(stage), kind, id), NUMBER, type), NUMBER2, length));
    if (object instanceof Class) {
      int mirrored = classIdOf((Class<?>) object);
      end(stage, put(put(begin(stage), MIRRORS, id), NUMBER, mirrored));
    }
    if (kind == FOUND) scan(stage, object, id, HOLDS_AT);
    return id;
  }

  @Hidden
  @ForceInline
  private static boolean hasNoId(long mark) {
    return (mark & ((long) MAX_ID << hashShift | 3)) == 1;
  }

  @Hidden
  @ForceInline
  private static int lengthOf(Object object) {
    return has(object.getClass(), IS_ARRAY) ? Array.getLength(object) : 0;
  }

  @Hidden
  @ForceInline
  private static int newId(long stage) {
    long id = unsafe.getLong(null, stage + STAGE_NEXT_ID);
    if (id == unsafe.getLong(null, stage + STAGE_END_ID)) id = moreIds(stage);
    unsafe.putLong(null, stage + STAGE_NEXT_ID, id + 1);
    return (int) id & MAX_ID | (id > MAX_ID ? FIRST_ID : 0);
  }

  @Hidden
  @DontInline
  private static long moreIds(long stage) {
    long first;
    do {
      first = unsafe.getLongVolatile(null, graph + SHARED_NEXT_ID);
    } while (!unsafe.compareAndSetLong(null, graph + SHARED_NEXT_ID, first, first + IDS_AT_ONCE));
    if (first + IDS_AT_ONCE > MAX_ID) outOfIds();
    unsafe.putLong(null, stage + STAGE_END_ID, first + IDS_AT_ONCE);
    return first;
  }

  /** Records the references in an object that are not null, as STORE_AT or as HOLDS_AT. */
  @Hidden
  @ForceInline
  private static void scan(long stage, Object object, int id, int key) {
    if (object instanceof Object[]) {
      scanElements(stage, (Object[]) object, id, key);
      return;
    }
    Class<?> type = object.getClass();
    int classId = idOf(type, object);
    long offsets =
        classId < CLASSES_IN_TABLE ? unsafe.getLong(null, referenceFields + 8L * classId) : 0;
    if (offsets == 0) offsets = describeFields(type);
    for (int offset; (offset = unsafe.getInt(null, offsets)) != 0; offsets += 4) {
      Object target = unsafe.getReference(object, offset);
      if (target != null) storeAt(stage, object, id, offset, target, key);
    }
  }

  @Hidden
  @DontInline
  private static void scanElements(long stage, Object[] array, int id, int key) {
    key = withKind(key, (key & KIND) == STORE_AT ? STORE_ELEMENT : HOLDS_ELEMENT);
    for (int i = 0; i < array.length; i++) {
      Object target = array[i];
      if (target != null) storeElement(stage, array, id, i, target, key);
    }
  }

  // A write gets its time after it is made, so two that race may get theirs in the wrong order.
  // Each thread therefore looks again, and records what it finds if that is something else. So the
  // last event about a place always has what the place ends up with.

  @Hidden
  @DontInline
  private static void storeAt(long stage, Object holder, int id, int offset, Object target, int key) {
    while (true) {
      int targetId = objectId(stage, target);
      long at = put(put(tick(stage), key, id), withKind(key, NUMBER), offset);
      end(stage, put(at, withKind(key, TARGET), targetId));
      Object found = unsafe.getReferenceVolatile(holder, offset);
      if (found == target) return;
      target = found;
      key = withKind(key, HOLDS_AT);
    }
  }

  @Hidden
  @DontInline
  private static void storeElement(
      long stage, Object[] array, int id, int index, Object target, int key) {
    while (true) {
      int targetId = objectId(stage, target);
      long at = put(put(tick(stage), key, id), withKind(key, NUMBER), index);
      end(stage, put(at, withKind(key, TARGET), targetId));
      Object found = unsafe.getReferenceVolatile(array, firstElement + (long) index * elementSize);
      if (found == target) return;
      target = found;
      key = withKind(key, HOLDS_ELEMENT);
    }
  }

  @Hidden
  @ForceInline
  private static void storeField(long stage, Object holder, int offset, Object target, int key) {
    int id = objectId(stage, holder);
    int targetId = objectId(stage, target);
    end(stage, put(put(tick(stage), key, id), withKind(key, TARGET), targetId));
    if ((offset & WEAK) != 0) return;
    Object found = unsafe.getReferenceVolatile(holder, offset);
    if (found != target) storeAt(stage, holder, id, offset, found, withKind(key, HOLDS_AT));
  }

  /** Gives 0 if the object has no such field, so that the instruction fails. */
  @Hidden
  @ForceInline
  private static int fieldOffset(Object holder, int key) {
    long entry = fieldSites + 8L * (key >>> KIND_BITS);
    int offset = unsafe.getInt(null, entry);
    if (offset != 0) return offset;
    resolveField(holder.getClass(), key >>> KIND_BITS);
    return unsafe.getInt(null, entry);
  }

  @Hidden
  @ForceInline
  private static int staticHolder(long stage, Class<?> owner, int key) {
    long entry = fieldSites + 8L * (key >>> KIND_BITS) + 4;
    int id = unsafe.getIntVolatile(null, entry);
    if (id != 0) return id;
    id = objectIdOrZero(stage, resolveField(owner, key >>> KIND_BITS));
    unsafe.putIntVolatile(null, entry, id);
    return id;
  }

  @Hidden
  @DontInline
  private static int objectIdOrZero(long stage, Object object) {
    return objectId(stage, object);
  }

  /** The receiver may be null. probes_class.cc gives this method a large frame. */
  @Hidden
  @DontInline
  public static void graphEnter(Object receiver, int key) {
    long stage = graphStage();
    if (stage == 0) return;
    int id = objectId(stage, receiver);
    end(stage, put(begin(stage), key, id));
  }

  /** Any other event that is only an object, which may be null. */
  @Hidden
  @DontInline
  public static void graphEvent(Object object, int key) {
    long stage = graphStage();
    if (stage == 0) return;
    int id = objectId(stage, object);
    end(stage, put(begin(stage), key, id));
  }

  /** The same without an object. */
  @Hidden
  @DontInline
  public static void graphEvent(int key) {
    long stage = graphStage();
    if (stage != 0) end(stage, put(begin(stage), key, 0));
  }

  /** Comes before a read of a field, or a write of a primitive one. */
  @Hidden
  @DontInline
  public static void graphField(Object holder, int key) {
    long stage = graphStage();
    if (stage == 0 || holder == null || fieldOffset(holder, key) == 0) return;
    int id = objectId(stage, holder);
    end(stage, put(begin(stage), key, id));
  }

  /** The same for a static field. It comes after the instruction, which may load the class. */
  @Hidden
  @DontInline
  public static void graphStatic(Class<?> owner, int key) {
    long stage = graphStage();
    int id = stage == 0 ? 0 : staticHolder(stage, owner, key);
    if (id != 0) end(stage, put(begin(stage), key, id));
  }

  /** Comes before a read of an element, or a write of a primitive one. */
  @Hidden
  @DontInline
  public static void graphElement(Object array, int index, int key) {
    long stage = graphStage();
    if (stage == 0 || array == null) return;
    int id = objectId(stage, array);
    long at = begin(stage);
    if (index >= 0 && index < Array.getLength(array)) {
      end(stage, put(put(at, key, id), withKind(key, NUMBER), index));
    } else {
      end(stage, put(at, withKind(key, USE), id));
    }
  }

  /** Comes before Unsafe reads from an object, or writes a primitive to it. */
  @Hidden
  @DontInline
  public static void graphAccessAt(Object holder, long offset, int key) {
    long stage = graphStage();
    if (stage == 0 || holder == null) return;
    int id = objectId(stage, holder);
    end(stage, put(put(begin(stage), key, id), withKind(key, NUMBER), (int) offset));
  }

  // These come after a reference is written.

  @Hidden
  @DontInline
  public static void graphStored(Object holder, Object target, int key) {
    long stage = graphStageForStore();
    int offset = stage == 0 ? 0 : fieldOffset(holder, key);
    if (offset != 0) storeField(stage, holder, offset, target, key);
  }

  @Hidden
  @DontInline
  public static void graphStoredStatic(Object target, Class<?> owner, int key) {
    long stage = graphStageForStore();
    int id = stage == 0 ? 0 : staticHolder(stage, owner, key);
    if (id == 0) return;
    if (objectId(stage, owner) != id) owner = resolveField(owner, key >>> KIND_BITS);
    int offset = unsafe.getInt(null, fieldSites + 8L * (key >>> KIND_BITS));
    storeField(stage, owner, offset, target, key);
  }

  /** Reflection also passes arrays of primitives. */
  @Hidden
  @DontInline
  public static void graphStoredElement(Object array, int index, Object target, int key) {
    long stage = graphStageForStore();
    if (stage == 0) return;
    if (array instanceof Object[]) {
      storeElement(stage, (Object[]) array, objectId(stage, array), index, target, key);
    } else {
      graphEvent(array, withKind(key, USE));
    }
  }

  /** For Unsafe and JNI. `stored` is false after a compare-and-set that failed. */
  @Hidden
  @DontInline
  public static void graphStoredAt(
      boolean stored, Object holder, long offset, Object target, int key) {
    long stage = graphStageForStore();
    if (stage == 0 || holder == null) return;
    if (!stored) {
      graphEvent(holder, withKind(key, USE));
    } else if (holder instanceof Object[]) {
      int index = (int) ((offset - firstElement) / elementSize);
      graphStoredElement(holder, index, target, withKind(key, STORE_ELEMENT));
    } else {
      storeAt(stage, holder, objectId(stage, holder), (int) offset, target, key);
    }
  }

  @Hidden
  @ForceInline
  public static boolean isSame(Object left, Object right) {
    return left == right;
  }

  /** After native code has written some of its fields. */
  @Hidden
  @DontInline
  public static void graphChanged(Object holder, int key) {
    long stage = graphStageForStore();
    if (stage != 0 && holder != null) scan(stage, holder, objectId(stage, holder), key);
  }

  /** For HOLD and RELEASE, which threads must see in one order. */
  @Hidden
  @DontInline
  public static void graphRoot(Object object, int key) {
    long stage = graphStageForStore();
    if (stage == 0 || object == null) return;
    int id = objectId(stage, object);
    end(stage, put(tick(stage), key, id));
  }

  @Hidden
  @ForceInline
  private static boolean isRange(Object array, int from, int count) {
    return array != null && has(array.getClass(), IS_ARRAY)
        && from >= 0 && count >= 0 && count <= Array.getLength(array) - from;
  }

  /**
   * Comes before arraycopy. If an element does not fit, that throws after it has copied those
   * before it, and no probe follows. So this copies and records them first. `member` is null, or
   * else the method that is about to be called, which may be another.
   */
  @Hidden
  @DontInline
  public static void graphCopying(
      Object from, int start, Object to, int place, int count, Object member, int key) {
    if (graph == 0 || !(from instanceof Object[] && to instanceof Object[])) return;
    if (to.getClass().isAssignableFrom(from.getClass())) return;
    if (!isRange(from, start, count) || !isRange(to, place, count)) return;
    Class<?> element = elementClass(to);
    for (int i = 0; i < count; i++) {
      Object value = ((Object[]) from)[start + i];
      if (value == null || element.isInstance(value)) continue;
      if (member != null && nativeWriteOf(member) != COPIES) return;
      System.arraycopy(from, start, to, place, i);
      graphCopied(from, start, to, place, i, key);
      return;
    }
  }

  /** Comes after arraycopy, and after a call by a method handle that may have written there. */
  @Hidden
  @DontInline
  public static void graphCopied(Object from, int start, Object to, int place, int count, int key) {
    long stage = graphStageForStore();
    if (stage == 0) return;
    boolean isSure = (key & KIND) == STORE_ELEMENT;
    if (!isSure && !(to instanceof Object[] && isRange(to, place, count))) return;
    int toId = objectId(stage, to);
    if (isSure) range(stage, withKind(key, READ_RANGE), objectId(stage, from), start, count);
    if (!(to instanceof Object[]) || count == 0) {
      range(stage, withKind(key, WRITE_RANGE), toId, place, count);
      return;
    }
    Object[] array = (Object[]) to;
    for (int i = place; i < place + count; i++) storeElement(stage, array, toId, i, array[i], key);
  }

  @Hidden
  @ForceInline
  private static void range(long stage, int key, int id, int from, int count) {
    long at = put(put(begin(stage), key, id), withKind(key, NUMBER), from);
    end(stage, put(at, withKind(key, NUMBER2), count));
  }

  /** Comes after `new`, when the object cannot be touched yet. */
  @Hidden
  @DontInline
  public static void graphNew(Class<?> type, int key) {
    long stage = graphStage();
    if (stage == 0) return;
    int id = idOf(type, null);
    end(stage, put(tick(stage), key, id));
  }

  /** In Object's constructor. What the object holds by now was written before a call of super. */
  @Hidden
  @DontInline
  public static void graphConstructing(Object object, int key) {
    long stage = graphStage();
    if (stage == 0) return;
    int type = idOf(object.getClass(), object);
    int id = name(stage, object, expectsIds != 0 ? expectedId(type) : 0);
    if (id != 0) {
      end(stage, put(put(begin(stage), key, id), withKind(key, NUMBER), type));
    } else {
      id = objectIdOrZero(stage, object);
    }
    scan(stage, object, id, withKind(key, STORE_AT));
  }

  /** Gives an object that no other thread can see an id, or 0 if the trace has it already. */
  @Hidden
  @ForceInline
  private static int name(long stage, Object object, int id) {
    if (id == 0) id = newId(stage);
    long mark = unsafe.getLong(object, 0L);
    if (!hasNoId(mark)) return claim(object);
    unsafe.putLong(object, 0L, mark | (long) id << hashShift);
    return id;
  }

  /** Gives the hash that the JVM has chosen for an object, or 0 if the trace has it already. */
  @Hidden
  @DontInline
  private static int claim(Object object) {
    int id = System.identityHashCode(object);
    if (id >= FIRST_ID || unsafe.getByte(null, announced + id) != 0) return 0;
    if (id >= FIRST_ID / 2) outOfIds();
    unsafe.putByte(null, announced + id, (byte) 1);
    return id;
  }

  @Hidden
  @ForceInline
  private static int allocate(long stage, Object object, int key) {
    int type = idOf(object.getClass(), object);
    int length = lengthOf(object);
    int id = name(stage, object, 0);
    if (id == 0) return objectIdOrZero(stage, object);
    long at = put(put(tick(stage), key, id), withKind(key, NUMBER), type);
    end(stage, put(at, withKind(key, NUMBER2), length));
    return id;
  }

  /** For a new array that holds nothing yet. */
  @Hidden
  @DontInline
  public static void graphArray(Object array, int key) {
    long stage = graphStage();
    if (stage != 0) allocate(stage, array, key);
  }

  /** For a new object that may be a clone; null if there was none after all. */
  @Hidden
  @DontInline
  public static void graphMade(Object object, int key) {
    long stage = graphStage();
    if (stage == 0 || object == null) return;
    scan(stage, object, allocate(stage, object, key), withKind(key, STORE_AT));
  }

  /** For a new array, and the new arrays in it. */
  @Hidden
  @DontInline
  public static void graphArrays(Object array, int key) {
    long stage = graphStage();
    if (stage == 0) return;
    int id = allocate(stage, array, key);
    if (!(array instanceof Object[])) return;
    Object[] outer = (Object[]) array;
    for (int i = 0; i < outer.length && outer[i] != null; i++) {
      graphArrays(outer[i], key);
      storeElement(stage, outer, id, i, outer[i], withKind(key, STORE_ELEMENT));
    }
  }

  /** Native code calls this for each object that is there as the recording begins. */
  @Hidden
  private static void graphExisting(Object object) {
    objectIdApart(graphStageForStore(), object, EXISTING);
  }

  @Hidden
  private static native long openStage(Thread thread);

  @Hidden
  private static native void emptyStage();

  @Hidden
  private static native void outOfIds();

  @Hidden
  private static native int expectedId(int classId);

  @Hidden
  private static native int classIdOf(Class<?> type);

  @Hidden
  private static native long describeFields(Class<?> type);

  /** Fills in the site's offset, and gives the class that declares its field, or else null. */
  @Hidden
  private static native Class<?> resolveField(Class<?> type, int site);
