// Starts threads until that many are alive, while main runs compiled code. Then all of them work.
// Usage: GrowingCrowd THREADS
import java.util.concurrent.CountDownLatch;

public class GrowingCrowd {
    static int onMain(int i) { return i & 1; }

    static int inCrowd(int i) { return i & 1; }

    static int repeat(boolean main, int times) {
        int sum = 0;
        for (int i = 0; i < times; i++) sum += main ? onMain(i) : inCrowd(i);
        return sum;
    }

    public static void main(String[] args) throws Exception {
        Thread[] crowd = new Thread[Integer.parseInt(args[0])];
        CountDownLatch arrived = new CountDownLatch(crowd.length);
        for (int i = 0; i < crowd.length; i++) {
            crowd[i] = new Thread(() -> {
                repeat(false, 20_000);
                arrived.countDown();
                try { arrived.await(); } catch (InterruptedException e) { throw new AssertionError(e); }
                repeat(false, 20_000);
            });
            crowd[i].start();
            repeat(true, 50_000);
        }
        for (Thread thread : crowd) thread.join();
    }
}
