// Stops threads that are busy returning from calls, and counts the straight code after those.
// Thread.stop works up to JDK 19.
public class StopInReturns {
    static volatile boolean running;
    int afterJava;
    long afterNative;

    void down(int depth) {
        if (depth == 0) return;
        down(depth - 1);
        afterJava++;
    }

    void outside() {
        Runtime.getRuntime().freeMemory();
        afterNative++;
    }

    synchronized void locked() { down(40); }

    void work() {
        try {
            running = true;
            while (true) {
                locked();
                outside();
            }
        } catch (ThreadDeath death) {
            return;
        }
    }

    @SuppressWarnings({"deprecation", "removal"})
    public static void main(String[] args) throws InterruptedException {
        StopInReturns counters = new StopInReturns();
        for (int round = 0; round < 100; round++) {
            running = false;
            Thread thread = new Thread(counters::work);
            thread.start();
            while (!running) Thread.yield();
            thread.stop();
            thread.join();
        }
        System.out.println(counters.afterJava + " " + counters.afterNative);
    }
}
