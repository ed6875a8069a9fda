import java.util.concurrent.locks.ReentrantLock;

/**
 * Leaves a thread in each state that a dump can show, until its input ends. It prints the stacks of
 * those that stand still, as the JVM gives them.
 */
public class StuckThreads {
  static final class Gate {}

  static final class Bell {}

  static final Gate GATE = new Gate();
  static final Bell BELL = new Bell();
  static final ReentrantLock LOCK = new ReentrantLock();
  static volatile int turns;

  static void block() {
    synchronized (GATE) { // 0 getstatic, 3 dup, 4 astore_0, 5 monitorenter
      turns++;
    }
  }

  static void await(int depth) {
    if (depth > 0) {
      await(depth - 1); // 0 iload_0, 1 ifle, 4 iload_0, 5 iconst_1, 6 isub, 7 invokestatic
    }
    synchronized (BELL) {
      try {
        BELL.wait();
      } catch (InterruptedException e) {
        throw new AssertionError(e);
      }
    }
  }

  static void spin() {
    while (true) {
      turns += new int[1].length;
    }
  }

  static void start(String name, Thread.State state, Runnable body) throws Exception {
    Thread thread = new Thread(null, body, name, 16 << 20);
    thread.setDaemon(true);
    thread.start();
    do {
      Thread.sleep(100);
    } while (thread.getState() != state);
    for (StackTraceElement frame : thread.getStackTrace()) {
      if (state != Thread.State.RUNNABLE && frame.getLineNumber() > 0) {
        System.out.printf("%s.%s(%s:%d)%n", frame.getClassName(), frame.getMethodName(),
            frame.getFileName(), frame.getLineNumber());
      }
    }
  }

  public static void main(String[] args) throws Exception {
    LOCK.lock();
    synchronized (GATE) {
      start("blocker", Thread.State.BLOCKED, StuckThreads::block);
      start("waiter", Thread.State.WAITING, () -> await(1500));
      start("two\n\"lines\"", Thread.State.WAITING, LOCK::lock);
      if (args.length > 0) {
        start("spinner", Thread.State.RUNNABLE, StuckThreads::spin);
      }
      System.out.println("ready");
      System.in.read();
    }
  }
}
