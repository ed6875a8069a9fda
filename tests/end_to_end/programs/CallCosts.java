import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/** Small calls whose costs can be read off their bytecode. */
public class CallCosts {
  @Retention(RetentionPolicy.CLASS)
  @interface Costed {}

  static class Late {
    static final int[] TABLE = new int[100];

    static {
      for (int i = 0; i < TABLE.length; i++) TABLE[i] = i;
    }
  }

  static final RuntimeException FAULT = new IllegalStateException();
  static Object kept;

  // 9 + 9n bytecodes: 4 to set up, 3 for each test of i, 6 for each round, and 2 to return.
  static int sum(int n) {
    int sum = 0;
    for (int i = 0; i < n; i++) sum += i;
    return sum;
  }

  // 6 of its own.
  @Costed
  static int twoSums(int n) {
    return sum(n) + sum(n);
  }

  // 4, and 16 bytes and 4 for each element.
  @Costed
  static void allocate(int length) {
    kept = new int[length];
  }

  // 4, whether or not it is the one that loads the class.
  static int lookUp() {
    return Late.TABLE[7];
  }

  // 4 at the bottom, and 9 for each level above.
  static int countDown(int n) {
    if (n == 0) return 0;
    return countDown(n - 1) + 1;
  }

  // 4 if it throws, and else 3.
  static void check(boolean fails) {
    if (fails) throw FAULT;
  }

  static void exit() {
    System.exit(0);
  }

  public static void main(String[] arguments) {
    // Enough rounds for the JIT, and for segments of the flow to repeat.
    for (int round = 0; round < 3000; round++) {
      twoSums(round % 3 * 10);
      allocate(round % 2 * 10);
      lookUp();
      countDown(5);
      try {
        check(round % 1000 == 0);
      } catch (IllegalStateException expected) {
        kept = null;
      }
    }
    exit();
  }
}
