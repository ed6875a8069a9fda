// Locks 40 times at four sites, and has to wait exactly once.
public class MetricLocks extends Thread {
    static final Object LOCK = new Object();
    static int count;

    static synchronized void often() { count++; }

    @Override
    public void run() {
        synchronized (LOCK) { count++; }
    }

    public static void main(String[] args) throws InterruptedException {
        for (int i = 0; i < 36; i++) often();
        for (int i = 0; i < 2; i++) {
            synchronized (LOCK) { count++; }
        }
        Thread waiter = new MetricLocks();
        synchronized (LOCK) {
            waiter.start();
            while (waiter.getState() != State.BLOCKED) Thread.sleep(1);
        }
        waiter.join();
    }
}
