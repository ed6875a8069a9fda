import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.RecursiveTask;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/**
 * Each method named by... hands sums of n to other threads, while another thread keeps the same pools
 * busy with longer ones. Half of the calls have n = 1,000, and half 2,000.
 */
public class HandOffs {
  static final ExecutorService POOL = Executors.newFixedThreadPool(2);
  static final ScheduledExecutorService TIMER = Executors.newScheduledThreadPool(1);
  static final ForkJoinPool FORKS = new ForkJoinPool(2);
  static ThreadFactory virtualThreads;
  static volatile boolean done;

  static final class Halves extends RecursiveTask<Integer> {
    private static final long serialVersionUID = 1;
    final int depth;
    final int n;

    Halves(int depth, int n) {
      this.depth = depth;
      this.n = n;
    }

    @Override
    protected Integer compute() {
      if (depth == 0) return sum(n);
      Halves left = new Halves(depth - 1, n);
      left.fork();
      new Halves(depth - 1, n).compute();
      return left.join();
    }
  }

  // 9 + 9n bytecodes. The result is small, so that boxing it costs the same for each n.
  static int sum(int n) {
    int sum = 0;
    for (int i = 0; i < n; i++) sum &= i;
    return sum;
  }

  static void byThread(int n) throws Exception {
    Thread thread = new Thread(() -> sum(n));
    thread.start();
    thread.join();
  }

  static void byExecutor(int n) throws Exception {
    POOL.submit(() -> sum(n)).get();
  }

  static void byExecutorWithoutWaiting(int n, CountDownLatch gate) {
    POOL.execute(
        () -> {
          try {
            gate.await();
          } catch (InterruptedException e) {
            throw new AssertionError(e);
          }
          sum(n);
        });
  }

  static void byTaskOfTask(int n) throws Exception {
    POOL.submit(() -> FORKS.submit(() -> sum(n))).get().get();
  }

  static void bySchedule(int n) throws Exception {
    TIMER.schedule(() -> sum(n), 1, TimeUnit.MILLISECONDS).get();
  }

  static void byForkJoin(int n) {
    FORKS.invoke(new Halves(3, n));
  }

  static void byParallelStream(int n) {
    IntStream.range(0, 4).parallel().forEach(i -> sum(n));
  }

  static void byFutures(int n) {
    CompletableFuture.supplyAsync(() -> sum(n))
        .thenApplyAsync(unused -> sum(n), POOL)
        .thenApply(unused -> sum(n))
        .join();
  }

  // Someone else completes the future, later.
  static void byStage(int n, CompletableFuture<Integer> trigger) {
    trigger.thenRun(() -> sum(n));
  }

  static void byVirtualThread(int n) throws Exception {
    Thread thread =
        virtualThreads.newThread(
            () -> {
              sum(n);
              Thread.yield();
              sum(n);
            });
    thread.start();
    thread.join();
  }

  static void keepPoolsBusy() {
    Runnable noise = () -> sum(50_000);
    while (!done) {
      List<CompletableFuture<Void>> tasks = new ArrayList<>();
      for (ExecutorService pool : List.of(POOL, TIMER, FORKS, ForkJoinPool.commonPool())) {
        tasks.add(CompletableFuture.runAsync(noise, pool));
      }
      if (virtualThreads != null) {
        tasks.add(CompletableFuture.runAsync(noise, task -> virtualThreads.newThread(task).start()));
      }
      tasks.forEach(CompletableFuture::join);
    }
  }

  public static void main(String[] arguments) throws Exception {
    if (Runtime.version().feature() >= 21) {
      Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
      virtualThreads =
          (ThreadFactory)
              Class.forName("java.lang.Thread$Builder").getMethod("factory").invoke(builder);
    }
    Thread noise = new Thread(HandOffs::keepPoolsBusy);
    noise.start();
    for (int round = 0; round < 40; round++) {
      int n = 1000 + round % 2 * 1000;
      byThread(n);
      byExecutor(n);
      CountDownLatch gate = new CountDownLatch(1);
      byExecutorWithoutWaiting(n, gate);
      gate.countDown();
      byTaskOfTask(n);
      bySchedule(n);
      byForkJoin(n);
      byParallelStream(n);
      byFutures(n);
      CompletableFuture<Integer> trigger = new CompletableFuture<>();
      byStage(n, trigger);
      POOL.submit(() -> trigger.complete(0)).get();
      if (virtualThreads != null) byVirtualThread(n);
    }
    done = true;
    noise.join();
    for (ExecutorService pool : List.of(POOL, TIMER, FORKS)) {
      pool.shutdown();
      pool.awaitTermination(10, TimeUnit.MINUTES);
    }
  }
}
