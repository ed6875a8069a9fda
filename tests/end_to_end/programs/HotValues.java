// Usage: HotValues N. Two threads each call `step` N times, with values that follow from the count.
public class HotValues {
  enum Side { LEFT, RIGHT }

  static final String[] TEXTS = {"", "eight ch", "plain, but longer", "caf\u00e9", "a\0b", "\u20ac5"};

  static long step(int count, long mixed, String text, Object other) {
    if (count % 1000 == 999) throw new IllegalStateException();
    return mixed ^ count;
  }

  static Object other(int count) {
    switch (count % 5) {
      case 0:
        return null;
      case 1:
        return Side.values()[count % 2];
      case 2:
        return count;
      case 3:
        return count % 700 == 3 ? "x".repeat(256) : (Object) (-3L * count);
      default:
        return count % 3 == 0;
    }
  }

  static void run(int calls) {
    for (int count = 0; count < calls; count++) {
      try {
        step(count, count * 0x9e3779b97f4a7c15L >> 12, TEXTS[count % TEXTS.length], other(count));
      } catch (IllegalStateException expected) {
        Thread.yield();
      }
    }
  }

  public static void main(String[] args) throws InterruptedException {
    int calls = Integer.parseInt(args[0]);
    Thread second = new Thread(() -> run(calls), "second");
    second.start();
    run(calls);
    second.join();
  }
}
