// With the argument "measure", prints how deep three kinds of recursion get on four kinds of thread, after warming up.
// Given those depths instead, it must reach each of them at once, and prints "ok". The first argument is the native library.
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntUnaryOperator;

public class DeepStacks {
    static int reached;
    static final int[] CELLS = new int[8];

    static int plain(int left) {
        reached++;
        return left == 0 ? 0 : 1 + plain(left - 1);
    }

    static int busy(int left) {
        reached++;
        int[] a = CELLS;
        for (int i = 1; i < 3; i++) a[i] = a[i - 1] + a[i + 1] * a[i + 2] - a[i + 3];
        return left == 0 ? 0 : new int[] {a[1], a[2]}.length + busy(left - 1);
    }

    static synchronized int locked(int left) {
        reached++;
        try { return left == 0 ? 0 : 1 + locked(left - 1); } catch (IllegalStateException e) { return 0; }
    }

    static final List<Integer> DEPTHS = new ArrayList<>();
    static boolean measures;

    /** Native code calls it too. */
    static void recurse() {
        for (IntUnaryOperator kind : List.<IntUnaryOperator>of(DeepStacks::plain, DeepStacks::busy, DeepStacks::locked)) {
            if (!measures) {
                kind.applyAsInt(DEPTHS.remove(0));
                continue;
            }
            for (int i = 0; i < 2000; i++) kind.applyAsInt(20);
            reached = 0;
            try { kind.applyAsInt(-1); } catch (StackOverflowError e) { DEPTHS.add(reached); }
        }
    }

    static native void recurseOnAttachedThread();

    static void recurseOnNewThread(int size) throws InterruptedException {
        Thread thread = new Thread(null, DeepStacks::recurse, "size " + size, size);
        thread.start();
        thread.join();
    }

    public static void main(String[] args) throws Exception {
        System.load(args[0]);
        measures = args[1].equals("measure");
        for (int i = 1; !measures && i < args.length; i++) DEPTHS.add(Integer.valueOf(args[i]));
        Thread.setDefaultUncaughtExceptionHandler((thread, e) -> System.out.println(e + " on " + thread.getName()));
        recurse();
        // The smallest first, as the C library hands out a larger stack again once its thread has ended.
        recurseOnNewThread(200_000);
        recurseOnAttachedThread();
        recurseOnNewThread(0);
        for (int depth : DEPTHS) System.out.print(depth + " ");
        if (!measures) System.out.println("ok");
    }
}
