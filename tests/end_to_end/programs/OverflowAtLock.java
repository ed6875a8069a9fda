/**
 * Overflows the stack at many alignments, so that the room for a monitor is sometimes what is
 * missing. Prints how often it came to the block, and how often into it.
 */
public class OverflowAtLock {
  private static final Object LOCK = new Object();
  private static int before;
  private static int inside;

  static void recurse() {
    before++;
    synchronized (LOCK) {
      inside++;
      recurse();
    }
  }

  static void smallFrames(int count) {
    if (count > 0) smallFrames(count - 1);
    else recurse();
  }

  static void largerFrames(int count, int small) {
    if (count > 0) largerFrames(count - 1, small);
    else smallFrames(small);
  }

  static void overflowOften() {
    for (int i = 0; i < 64; i++) {
      try {
        largerFrames(i / 8, i % 8);
      } catch (StackOverflowError expected) {
        // The counters tell where it was.
      }
    }
  }

  public static void main(String[] args) throws InterruptedException {
    Thread thread = new Thread(null, OverflowAtLock::overflowOften, "small", 200_000);
    thread.start();
    thread.join();
    System.out.println(before + " " + inside);
  }
}
