// Three phases with known counts, which the first argument multiplies. Tests name its lines.
public class Acts {
    interface Shape { int area(); }
    static final class Square implements Shape { public int area() { return 4; } }
    static final class Circle implements Shape { public int area() { return 3; } }

    static int next(int n) {
        return n + 1;
    }

    static void count(int calls) {
        for (int n = 0; n < calls; ) n = next(n);
    }

    static void measure(int calls) {
        Shape[] shapes = {new Square(), new Square(), new Square(), new Circle()};
        for (int i = 0; i < calls; i++) shapes[i & 3].area();
    }

    static long[] make() {
        return new long[2];
    }

    static final class Worker extends Thread {
        private final int calls;

        Worker(int calls) {
            super("worker");
            this.calls = calls;
        }

        @Override public void run() {
            for (int i = 0; i < calls; i++) make();
        }
    }

    public static void main(String[] args) throws InterruptedException {
        int scale = Integer.parseInt(args[0]);
        count(30_000 * scale);
        measure(20_000 * scale);
        System.gc();
        // Lets the trace take in all of this thread before the next starts.
        Thread.sleep(150);
        Worker worker = new Worker(10_000 * scale);
        worker.start();
        worker.join();
    }
}
