/** Loops whose misses follow from arithmetic. Each array has 1 MiB of ints, or 16 KiB. */
public class Strides {
  static class Cell { long a, b, c, d, e, f; }

  static int every(int[] array) {
    int sum = 0;
    for (int i = 0; i < array.length; i++) sum += array[i];
    return sum;
  }

  static int everyLine(int[] array) {
    int sum = 0;
    for (int i = 0; i < array.length; i += 16) sum += array[i];
    return sum;
  }

  static int small(int[] array) {
    int sum = 0;
    for (int round = 0; round < 100; round++) for (int i = 0; i < array.length; i += 16) sum += array[i];
    return sum;
  }

  /** All of its elements fall in one set. */
  static int conflicting(int[] array, int lines) {
    int sum = 0;
    for (int round = 0; round < 100; round++) for (int i = 0; i < lines; i++) sum += array[1024 * i];
    return sum;
  }

  /** Shares no line with the array before it. */
  static int[] apart(int length) {
    new int[32].getClass();
    return new int[length];
  }

  /** A cell has 64 bytes, and they lie in a row. */
  static void cells() {
    for (int i = 0; i < 1000; i++) new Cell().a = i;
  }

  static void copy(int[] from, int[] to) { System.arraycopy(from, 0, to, 0, from.length); }

  public static void main(String[] args) {
    new Cell();
    every(new int[1 << 18]);
    everyLine(apart(1 << 18));
    small(apart(1 << 12));
    conflicting(apart(1 << 18), 8 + args.length);
    apart(0);
    cells();
    copy(apart(1 << 18), apart(1 << 18));
  }
}
