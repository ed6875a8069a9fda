// Holds objects in the ways that a heap walk can get wrong, prints "ready", and then waits for its
// stdin to close. With the argument "busy" it meanwhile starts threads, allocates, and collects.
import java.io.IOException;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;

public class HeapHolder {
    interface Base { int BASE = 1; }
    interface Left extends Base { Object LEFT = new Leaf(); }
    interface Right extends Base { long RIGHT = 2; String NAME = "right"; }
    static class Parent implements Left { static short shared = -2; int inherited = 3; }
    /** Reaches Base twice and Left twice, which JVMTI's field numbers count once. */
    static class Child extends Parent implements Right, Left {
        static float ratio = 1.5f;
        Object leaf = new Leaf();
        static Object other = LEFT;
        char[] secret = {'t', '0', 'p', '\u20ac'};
        double[] doubles = {-0.5, 1e300};
    }
    static final class Leaf { }
    static final class OnlyInClassValue { }
    static final class OnStack { }
    static final class Churn { }
    /** Loaded a second time, by a loader that is then dropped. */
    public static final class Dropped { public static final Object HELD = new Dropped(); }

    static final ClassValue<Object> VALUES = new ClassValue<>() {
        @Override protected Object computeValue(Class<?> type) { return new OnlyInClassValue(); }
    };
    static Child child = new Child();
    static Reference<Object> weak = new WeakReference<>(child.leaf);
    static Object[] pile;
    static volatile Object sink;

    static Object[] makePile() {
        Object[] arrays = new Object[10];
        for (int i = 0; i < arrays.length; i++) arrays[i] = new long[1000];
        return arrays;
    }

    static void loadAndDrop() throws IOException, ReflectiveOperationException {
        URL[] path = {HeapHolder.class.getProtectionDomain().getCodeSource().getLocation()};
        try (URLClassLoader loader = new URLClassLoader(path, null)) {
            Class.forName("HeapHolder$Dropped", true, loader).getFields();
        }
    }

    static void churn() {
        try {
            while (true) {
                Thread thread = new Thread(() -> sink = new Churn(), "short-lived");
                thread.start();
                thread.join();
                for (int i = 0; i < 20_000; i++) sink = new Churn();
                System.gc();
                Thread.sleep(20);
            }
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    static void checkpoint() { }

    public static void main(String[] args) throws IOException, ReflectiveOperationException {
        VALUES.get(Child.class);
        checkpoint();
        pile = makePile();
        checkpoint();
        loadAndDrop();
        if (args.length > 0) {
            Thread busy = new Thread(HeapHolder::churn, "busy");
            busy.setDaemon(true);
            busy.start();
        }
        OnStack onStack = new OnStack();
        // As JDK 11 starts, its threads race to hash an object. Runs meet again at such a hash.
        while (new Object().hashCode() % 256 != 0) { }
        System.out.println("ready");
        while (System.in.read() >= 0) { }
        int[] hashes = {new Object().hashCode(), pile[0].hashCode()};
        for (Thread thread : Thread.getAllStackTraces().keySet()) {
            if (thread.getName().contains("Startrail")) System.out.println("sees " + thread);
        }
        System.out.println("hashes " + hashes[0] + " " + hashes[1]);
        Reference.reachabilityFence(onStack);
    }
}
