// Virtual threads load classes while others mount, unmount, wait and sleep. Prints 4000.
import java.util.ArrayList;
import java.util.List;

public class VirtualClassLoads {
    static final Object LOCK = new Object();
    static int steps;

    static void work() {
        try {
            for (int i = 0; i < 20; i++) {
                synchronized (LOCK) {
                    steps++;
                    if (i == 3) LOCK.wait(1);
                    LOCK.notifyAll();
                }
                Thread.yield();
                if (i % 7 == 0) Thread.sleep(1);
            }
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    public static void main(String[] args) throws InterruptedException {
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < 200; i++) threads.add(Thread.ofVirtual().start(VirtualClassLoads::work));
        Thread sleeper = Thread.ofVirtual().start(() -> { try { Thread.sleep(100_000); } catch (InterruptedException e) { return; } });
        Thread.sleep(50);
        sleeper.getStackTrace();
        sleeper.interrupt();
        sleeper.join();
        for (Thread thread : threads) thread.join();
        System.out.println(steps);
    }
}
