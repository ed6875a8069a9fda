import java.util.concurrent.CountDownLatch;

/** Usage: Crowd THREADS STEPS. Each thread does that much work, and waits for all the others. */
public class Crowd {
  static volatile long digits;

  public static void main(String[] args) throws InterruptedException {
    Thread[] threads = new Thread[Integer.parseInt(args[0])];
    int steps = Integer.parseInt(args[1]);
    CountDownLatch arrived = new CountDownLatch(threads.length);
    for (int i = 0; i < threads.length; i++) {
      threads[i] = new Thread(() -> work(steps, arrived));
      threads[i].start();
    }
    for (Thread thread : threads) thread.join();
  }

  private static void work(int steps, CountDownLatch arrived) {
    long sum = 0;
    for (int step = 0; step < steps; step++) sum += Integer.toString(step).length();
    digits = sum;
    arrived.countDown();
    try {
      arrived.await();
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
  }
}
