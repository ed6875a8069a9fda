import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;

// Usage: Churn SECONDS [THREADS]. Threads come and go until both are reached, each with a class
// loader and a class of its own.
public class Churn {
  public static class Guest implements Runnable {
    static final List<Object> KEPT = new ArrayList<>();

    static int steps(int from) {
      int steps = 0;
      for (int n = from; n != 1; steps++) {
        n = n % 2 == 0 ? n / 2 : 3 * n + 1;
      }
      return steps;
    }

    @Override
    public void run() {
      for (int i = 1; i <= 10; i++) {
        KEPT.add(steps(i) % 2 == 0 ? new Guest() : new Guest[i]);
      }
    }
  }

  static class Loader extends ClassLoader {
    Class<?> define(byte[] bytes) {
      return defineClass("Churn$Guest", bytes, 0, bytes.length);
    }
  }

  static void visit(byte[] bytes) {
    try {
      ((Runnable) new Loader().define(bytes).getConstructor().newInstance()).run();
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  public static void main(String[] args) throws IOException, InterruptedException {
    byte[] bytes;
    try (InputStream in = Churn.class.getResourceAsStream("Churn$Guest.class")) {
      bytes = in.readAllBytes();
    }
    long end = System.nanoTime() + Long.parseLong(args[0]) * 1_000_000_000L;
    Thread[] threads = new Thread[8];
    int fewest = args.length > 1 ? Integer.parseInt(args[1]) : 0;
    int rounds = 0;
    while (System.nanoTime() - end < 0 || rounds * threads.length < fewest) {
      for (int i = 0; i < threads.length; i++) {
        threads[i] = new Thread(() -> visit(bytes));
        threads[i].start();
      }
      for (Thread thread : threads) {
        thread.join();
      }
      Thread.sleep(5);
      if (++rounds % 50 == 0) {
        System.gc();
      }
    }
    System.out.println(rounds * threads.length);
  }
}
