import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.VarHandle;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;

/**
 * Objects whose lifetimes follow from the source. Each method allocates one Box, and its comment has
 * that one's lifetime and drag in thousands of bytes. The argument is the path of the native library.
 */
public class Deaths {
  static class Box { int n; }
  static class Holder { Object held; int n; }
  static class Swapped extends Holder {}
  static class Copyable implements Cloneable {
    Object held;
    Copyable copy() throws CloneNotSupportedException { return (Copyable) clone(); }
  }
  static class Outer extends Box { class Inner { int n; Object outer() { return Outer.this; } } }
  static class Shared { static Object inherited; }
  static class Heir extends Shared {}
  static class Refusing { Refusing(Object first) {} }

  static Box kept;
  static Object byNative;
  static VarHandle held;
  static Field field;
  static MethodHandle copy, setByHandle, putByHandle, setIfByHandle, exchangeByHandle;
  static Method copyMethod, setMethod, putMethod, setIfMethod, exchangeMethod;
  static Object unsafe;
  static long heldOffset;

  static native void setField(Holder holder, Object target);
  static native void setStatic(Object target);
  static native void setElement(Object[] array, Object target);
  static native void copyFirst(Class<?> system, Object[] from, Object[] to);
  static native void setFirst(Class<?> arrays, Object[] array, Object target);
  static native void put(Object unsafe, Method put, Holder holder, long offset, Object target);
  static native void compare(
      Object unsafe, Method method, boolean exchanges, Holder holder, long offset, Object expected, Object target);
  /** Lets go of the global reference that it has, and makes one for the target. */
  static native void hold(Object target);

  static void spend(int thousands) {
    for (int i = 0; i < thousands; i++) new byte[984].getClass();
  }

  /** Lifetimes from 0 to 9, ten of each, and no drag. */
  static void temporary(int i) { Box box = new Box(); spend(i % 10); box.n++; spend(2); }
  /** 7 and 5 */
  static void inStatic() { kept = new Box(); spend(2); kept.n++; spend(5); kept = null; spend(1); }
  /** 3 and 3 */
  static void inInherited() { Heir.inherited = new Box(); spend(3); Shared.inherited = null; }
  /** 4 and 4: it dies with its holder, through a cycle. */
  static void inCycle(Holder first, Holder second) {
    first.held = second;
    second.held = new Object[] {first, new Box()};
    spend(4);
    first.n++;
    spend(1);
  }
  /** 6 and 6. The inner object is allocated first, and is given it before its call of super. */
  static void beforeSuper() { Outer.Inner inner = new Outer().new Inner(); spend(6); inner.n++; }
  /** 5 and 5 */
  static void copied(Object[] from, Object[] to) {
    from[0] = new Box();
    System.arraycopy(from, 0, to, 0, 1);
    from[0] = null;
    spend(5);
    to[0] = null;
  }
  /** The copy fails at the second element. */
  static void copiedInPart(Object[] from, Box[] to, Object misfit) {
    from[1] = misfit;
    from[0] = kept;
    try { System.arraycopy(from, 0, to, 0, 2); } catch (ArrayStoreException expected) { from[0] = null; }
  }
  /** 8 and 8 */
  static void copiedByHandle(Object[] from, Object[] to) throws Throwable {
    from[0] = new Box();
    copy.invokeExact((Object) from, 0, (Object) to, 0, 1);
    from[0] = null;
    spend(8);
    to[0] = null;
  }
  // These eight allocate their arguments before the Box. Each has 2 and 2.
  static void setByJni(Object[] array) { setFirst(Array.class, array, new Box()); spend(2); array[0] = null; }
  static void copiedByJni(Object[] from, Object[] to) {
    from[0] = new Box();
    copyFirst(System.class, from, to);
    from[0] = null;
    spend(2);
    to[0] = null;
  }
  static void copiedByReflection(Object[] from, Object[] to) throws Exception {
    Object[] arguments = {from, 0, to, (short) 0, 1};
    from[0] = new Box();
    copyMethod.invoke(null, arguments);
    from[0] = null;
    spend(2);
    to[0] = null;
  }
  static void setByReflection(Object[] array) throws Exception {
    Object[] arguments = {array, 0, null};
    arguments[2] = new Box();
    setMethod.invoke(null, arguments);
    arguments[2] = null;
    spend(2);
    array[0] = null;
  }
  static void setByHandle(Object[] array) throws Throwable {
    setByHandle.invokeExact((Object) array, 0, (Object) new Box());
    spend(2);
    array[0] = null;
  }
  static void putByReflection(Holder holder) throws Exception {
    Object[] arguments = {holder, heldOffset, null};
    arguments[2] = new Box();
    putMethod.invoke(unsafe, arguments);
    arguments[2] = null;
    spend(2);
    holder.held = null;
  }
  static void putByHandle(Holder holder) throws Throwable {
    putByHandle.invokeExact((Object) holder, heldOffset, (Object) new Box());
    spend(2);
    holder.held = null;
  }
  static void putByJni(Holder holder) { put(unsafe, putMethod, holder, heldOffset, new Box()); spend(2); holder.held = null; }
  /** Six writes, as each comparison succeeds only the first time. */
  static void swappedIndirectly(Swapped holder) throws Throwable {
    for (int i = 0; i < 2; i++) compare(unsafe, setIfMethod, false, holder, heldOffset, null, holder);
    for (int i = 0; i < 2; i++) compare(unsafe, exchangeMethod, true, holder, heldOffset, holder, null);
    for (int i = 0; i < 2; i++) setIfMethod.invoke(unsafe, holder, heldOffset, null, holder);
    for (int i = 0; i < 2; i++) exchangeMethod.invoke(unsafe, holder, heldOffset, holder, null);
    for (int i = 0; i < 2; i++) setIfByHandle.invoke(holder, heldOffset, null, holder);
    for (int i = 0; i < 2; i++) exchangeByHandle.invoke(holder, heldOffset, holder, null);
  }
  /** Neither dies, as copies that fail put them in an array that lasts. */
  static void forEverIndirectly(Box[] to) throws Throwable {
    try {
      copyMethod.invoke(null, new Object[] {new Box(), "misfit"}, 0, to, 1, 2);
    } catch (InvocationTargetException expected) { spend(0); }
    try {
      copy.invokeExact((Object) new Object[] {another(), "misfit"}, 0, (Object) to, 2, 2);
    } catch (ArrayStoreException expected) { spend(0); }
  }
  static Box another() { return new Box(); }
  /** 3 and 3, and the 16 bytes of the clone. */
  static void cloned(Copyable first) throws Exception {
    first.held = new Box();
    Copyable second = first.copy();
    first.held = null;
    spend(3);
    second.held = null;
  }
  /** 9 and 9. Only the first and the last of these writes succeed. */
  static void swapped(Holder holder) {
    Object box = new Box();
    boolean set = held.compareAndSet(holder, (Object) null, box);
    spend(4);
    set = held.compareAndSet(holder, (Object) holder, (Object) null);
    Object found = held.compareAndExchange(holder, (Object) holder, (Object) null);
    spend(5);
    found = held.compareAndExchange(holder, box, (Object) null);
    spend(1);
    holder.n++;
  }
  /** 2 and 2 */
  static void reflected(Holder holder) throws Exception {
    field.set(holder, new Box());
    spend(2);
    holder.n++;
  }
  /** 3 and 3 */
  static void inReflectedArray(Object[] array) { Array.set(array, 0, new Box()); spend(3); array[0] = null; }
  /** 4 and 4 */
  static void inNativeField(Holder holder) { setField(holder, new Box()); spend(4); holder.n++; }
  /** 5 and 5 */
  static void inNativeStatic() { setStatic(new Box()); spend(5); byNative = null; }
  /** 6 and 6 */
  static void inNativeArray(Object[] array) { setElement(array, new Box()); spend(6); array[0] = null; }
  /** 7 and 7 */
  static void inGlobal() { hold(new Box()); spend(7); hold(null); spend(1); }
  /** 0 and 0, as the reference does not keep it alive. */
  static void weak() { WeakReference<Object> weak = new WeakReference<>(new Box()); spend(5); weak.clear(); }
  /** 4 and 0 */
  static void hashed() { Object box = new Box(); spend(4); box.hashCode(); }
  /** 3 and 0 */
  static void locked() { synchronized (new Box()) { spend(3); } }
  /** It never dies, as a copy that fails puts it in an array that lasts. */
  static void forEver() { kept = new Box(); }

  /** More writes than the analysis takes in one step. They allocate nothing. */
  static void idle() { for (int i = 0; i < 17_000; i++) Shared.inherited = null; }
  static Box held() { return new Box(); }
  /** 5 and 3, for a Box in a cycle and for one that a plain holder has. */
  static void longAgo(Holder cyclic, Holder plain, Object[] both) {
    cyclic.held = both;
    both[0] = cyclic;
    Box first = new Box();
    both[1] = first;
    spend(2);
    first.n++;
    idle();
    spend(3);
    cyclic.n++;
    Box second = held();
    plain.held = second;
    idle();
    spend(2);
    second.n++;
    spend(3);
    idle();
    plain.n++;
    spend(1);
  }

  static Object fail() { throw new IllegalStateException(); }
  static Object unborn() {
    try { return new Refusing(fail()); } catch (IllegalStateException expected) { return null; }
  }
  /** The object that gets no constructor must not be taken for this one. */
  static void aroundUnborn() { byNative = new Refusing(unborn()); }

  static void all() throws Throwable {
    for (int i = 0; i < 100; i++) temporary(i);
    inStatic();
    inInherited();
    inCycle(new Holder(), new Holder());
    beforeSuper();
    copied(new Object[1], new Object[1]);
    cloned(new Copyable());
    inReflectedArray(new Object[1]);
    inNativeField(new Holder());
    inNativeStatic();
    inNativeArray(new Object[1]);
    inGlobal();
    weak();
    hashed();
    locked();
    swapped(new Holder());
    reflected(new Holder());
    copiedByHandle(new Object[1], new Object[1]);
    setByJni(new Object[1]);
    copiedByJni(new Object[1], new Object[1]);
    copiedByReflection(new Object[1], new Object[1]);
    setByReflection(new Object[1]);
    setByHandle(new Object[1]);
    putByReflection(new Holder());
    putByHandle(new Holder());
    putByJni(new Holder());
    swappedIndirectly(new Swapped());
    longAgo(new Holder(), new Holder(), new Object[2]);
  }

  static void findMethods() throws Exception {
    copyMethod = System.class.getMethod("arraycopy", copy.type().parameterArray());
    setMethod = Array.class.getMethod("set", Object.class, int.class, Object.class);
    setByHandle = MethodHandles.lookup().unreflect(setMethod);
    Class<?> type = Class.forName("jdk.internal.misc.Unsafe");
    unsafe = type.getMethod("getUnsafe").invoke(null);
    heldOffset = (Long) type.getMethod("objectFieldOffset", Field.class).invoke(unsafe, field);
    String reference = Runtime.version().feature() < 12 ? "Object" : "Reference";
    putMethod = type.getMethod("put" + reference, Object.class, long.class, Object.class);
    Class<?>[] compared = {Object.class, long.class, Object.class, Object.class};
    setIfMethod = type.getMethod("compareAndSet" + reference, compared);
    exchangeMethod = type.getMethod("compareAndExchange" + reference, compared);
    setIfByHandle = MethodHandles.lookup().unreflect(setIfMethod).bindTo(unsafe);
    exchangeByHandle = MethodHandles.lookup().unreflect(exchangeMethod).bindTo(unsafe);
    putByHandle = MethodHandles.lookup().unreflect(putMethod).bindTo(unsafe);
  }

  /** The first round loads and links what they need, so the medians are those of the later ones. */
  public static void main(String[] args) throws Throwable {
    System.load(args[0]);
    hold(null);
    held = MethodHandles.lookup().findVarHandle(Holder.class, "held", Object.class);
    field = Holder.class.getDeclaredField("held");
    copy = MethodHandles.lookup().findStatic(System.class, "arraycopy", MethodType.methodType(
        void.class, Object.class, int.class, Object.class, int.class, int.class));
    findMethods();
    for (int round = 0; round < 5; round++) all();
    forEver();
    byNative = new Box[4];
    copiedInPart(new Object[2], (Box[]) byNative, "misfit");
    forEverIndirectly((Box[]) byNative);
    Shared.inherited = byNative;
    kept = null;
    aroundUnborn();
  }
}
