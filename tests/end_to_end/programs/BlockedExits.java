// Usage: BlockedExits THREADS. Each thread waits for its own monitor after its ThreadEnd event, as
// the JVM takes that monitor to wake those that join.
public class BlockedExits {
  public static void main(String[] args) throws InterruptedException {
    for (int i = Integer.parseInt(args[0]); i > 0; i--) {
      Thread thread = new Thread();
      synchronized (thread) {
        thread.start();
        while (thread.getState() != Thread.State.BLOCKED) {
          Thread.yield();
        }
      }
      thread.join();
    }
  }
}
