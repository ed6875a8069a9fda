// Usage: ManyCalls N. Calls `next`, which has four instructions, N times.
public class ManyCalls {
  static long next(long n) {
    return n + 1;
  }

  public static void main(String[] args) {
    long calls = Long.parseLong(args[0]);
    long n = 0;
    while (n < calls) {
      n = next(n);
    }
    System.out.println(n);
  }
}
