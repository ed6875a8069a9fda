// Stops 30 busy threads in turn, each of which catches its ThreadDeath. Thread.stop works up to JDK 19.
public class StopThreads {
    static final Object LOCK = new Object();
    static volatile boolean running;
    static volatile Object made;
    static int caught;

    static int leaf(int i) { return i % 3 == 0 ? i : i + 1; }

    static int down(int depth) { return depth == 0 ? leaf(depth) : 1 + down(depth - 1); }

    static void work() {
        try {
            running = true;
            for (int i = 0; ; i++) {
                synchronized (LOCK) { made = new int[leaf(i & 3) + down(3)]; }
            }
        } catch (ThreadDeath death) {
            caught++;
        }
    }

    @SuppressWarnings({"deprecation", "removal"})
    public static void main(String[] args) throws InterruptedException {
        for (int round = 0; round < 30; round++) {
            running = false;
            Thread thread = new Thread(StopThreads::work);
            thread.start();
            while (!running) Thread.yield();
            thread.stop();
            thread.join();
        }
        System.out.println("caught " + caught);
    }
}
