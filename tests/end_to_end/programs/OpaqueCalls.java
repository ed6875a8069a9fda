// A tracer must show each call that reaches a method which the JVM replaces with code of its own,
// compiled or not, and no call that reaches an override or has no receiver. Argument: the rounds.
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.util.function.Supplier;

public class OpaqueCalls extends Thread {
    static class Plain implements Cloneable {
        Object copy() throws CloneNotSupportedException { return clone(); }
    }
    static class Own { @Override public int hashCode() { return 1; } }
    static class Both extends Plain { @Override public int hashCode() { return super.hashCode() & 0; } }
    static class Weak extends WeakReference<Object> implements Supplier<Object> {
        Weak(Object referent) { super(referent); }
    }
    static class Constant implements Supplier<Object> { @Override public Object get() { return this; } }

    static final int[] NUMBERS = new int[4];
    static final Object[] HASHED = {new Plain(), new Own(), new Both(), NUMBERS};
    static final Supplier<?>[] SUPPLIERS = {new Weak(NUMBERS), new Constant()};
    static final SoftReference<Object> SOFT = new SoftReference<>(NUMBERS);
    static Object nothing;
    static double sum;

    static void step(int i) throws CloneNotSupportedException {
        sum += Math.sin(i) + Math.log(i + 1);
        for (Object object : HASHED) sum += object.hashCode();
        for (Supplier<?> supplier : SUPPLIERS) supplier.get();
        SOFT.get();
        ((Plain) HASHED[0]).copy();
        NUMBERS.clone();
        System.arraycopy(NUMBERS, 0, NUMBERS, 1, 2);
        currentThread();
        SOFT.getClass();
        if (i % 100 != 0) return;
        try { System.arraycopy(NUMBERS, 0, NUMBERS, 3, 2); } catch (IndexOutOfBoundsException e) { sum++; }
        try { nothing.hashCode(); } catch (NullPointerException e) { sum++; }
        try { nothing.getClass(); } catch (NullPointerException e) { sum++; }
        try { nothing.notify(); } catch (NullPointerException e) { sum++; }
        try { SOFT.notify(); } catch (IllegalMonitorStateException e) { sum++; }
    }

    static void measured(int rounds) throws CloneNotSupportedException {
        for (int i = 0; i < rounds; i++) step(i);
    }

    public static void main(String[] args) throws CloneNotSupportedException {
        step(0);  // loads and links everything
        measured(Integer.parseInt(args[0]));
    }
}
