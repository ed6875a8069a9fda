import java.util.concurrent.locks.ReentrantLock;

/** Sleeps, blocks on two kinds of lock, and lets objects die at known collections. */
public class Waits {
  static final class Gate {}

  static final Gate GATE = new Gate();
  static final ReentrantLock LOCK = new ReentrantLock();
  static Object kept;
  static Object held;
  static Object dropped;

  static void nap() throws InterruptedException {
    Thread.sleep(50);
  }

  static final class Rival extends Thread {
    Rival() {
      super("rival");
    }

    @Override
    public void run() {
      synchronized (GATE) {
        kept = new int[2];
      }
      LOCK.lock();
      LOCK.unlock();
    }
  }

  static void contend() throws InterruptedException {
    Rival rival = new Rival();
    LOCK.lock();
    synchronized (GATE) {
      rival.start();
      while (rival.getState() != Thread.State.BLOCKED) Thread.sleep(1);
      nap();
    }
    while (rival.getState() != Thread.State.WAITING) Thread.sleep(1);
    nap();
    LOCK.unlock();
    rival.join();
  }

  // The JVM reports frees a little after a collection.
  static void collect() throws InterruptedException {
    System.gc();
    Thread.sleep(300);
  }

  // Each array takes 1,016 bytes.
  static void allocate() throws InterruptedException {
    held = new char[500];
    for (int i = 0; i < 3; i++) dropped = new byte[1000];
    dropped = null;
    collect();
    held = null;
    kept = new short[500];
    collect();
  }

  public static void main(String[] args) throws InterruptedException {
    contend();
    allocate();
  }
}
