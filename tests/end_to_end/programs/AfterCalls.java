import java.util.ArrayList;
import java.util.List;
import java.util.function.IntUnaryOperator;

// Straight code after calls, with all that can come between a call and the return of its callee.
public class AfterCalls {
    static int sum;

    static class Late {
        static { sum += leaf(1) + leaf(2); }

        static int leaf(int n) { return n + 1; }
    }

    static class Broken {
        static { if (sum >= 0) throw new IllegalStateException(); }

        static int leaf(int n) { return n; }
    }

    static final class Finalizable {
        int value;

        Finalizable() { value = 1; }

        @Override
        @SuppressWarnings({"deprecation", "removal"})
        protected void finalize() { value = 0; }
    }

    static class Sub extends Thread {}

    // The library calls this back, and has a method of the same name in between.
    static class Key {
        @Override
        public int hashCode() { return leaf(leaf(0)); }
    }

    int leaf() { return 1; }

    static int leaf(int n) { return n + 1; }

    static int tail(int depth) { return depth == 0 ? 0 : step(depth); }

    static int step(int depth) { return leaf(tail(depth - 1)); }

    static int fail(int depth, int catcher) {
        if (depth == 0) throw new ArithmeticException();
        if (depth != catcher) return leaf(fail(depth - 1, catcher));
        try {
            return leaf(fail(depth - 1, catcher));
        } catch (ArithmeticException e) {
            return leaf(leaf(0));
        }
    }

    static int initialises() { return leaf(Late.leaf(leaf(0))); }

    static int failsToInitialise() { return leaf(Broken.leaf(leaf(0))); }

    static int onNull(AfterCalls none) { return leaf(leaf(0) + none.leaf()); }

    static int throughLibrary(Object list, Object key) {
        return leaf(list.hashCode() + key.hashCode());
    }

    static int throughLambda(IntUnaryOperator f) { return leaf(f.applyAsInt(f.applyAsInt(0))); }

    static int throughNatives(Object o) {
        o.hashCode();
        Sub.currentThread();
        Runtime.getRuntime().availableProcessors();
        return leaf((int) Math.sqrt(leaf(3)));
    }

    static synchronized int locked() { return leaf(leaf(0)); }

    static void loops(int rounds) {
        for (int i = 0; i < rounds; i++) leaf(i);
        do leaf(rounds); while (--rounds > 0);
    }

    public static void main(String[] args) {
        List<Key> keys = new ArrayList<>(List.of(new Key(), new Key()));
        for (int round = 0; round < 3000; round++) {
            sum += tail(round % 100 == 0 ? 400 : 3) + fail(5, 1 + round % 5) + initialises();
            sum += throughLibrary(keys, keys.get(0)) + throughLambda(AfterCalls::leaf);
            sum += throughNatives(args) + locked();
            loops(round % 4);
            try {
                sum += round < 5 ? failsToInitialise() : onNull(null);
            } catch (LinkageError | NullPointerException e) {
                sum++;
            }
        }
        kept = new Finalizable();
        System.out.println(sum);
    }

    static Object kept;
}
