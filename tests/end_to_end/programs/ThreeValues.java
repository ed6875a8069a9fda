// Usage: ThreeValues numbers|mixed N. Calls that method, which has three arguments, N times.
public class ThreeValues {
  static long sum;

  static void numbers(int number, long size, double share) {
    sum += number + size + (long) share;
  }

  static void mixed(int number, long size, String name) {
    sum += number + size + name.length();
  }

  public static void main(String[] args) {
    String[] names = {"/orders", "/orders/items", "/customers"};
    boolean isMixed = args[0].equals("mixed");
    for (int i = Integer.parseInt(args[1]); i > 0; i--) {
      if (isMixed) {
        mixed(i, i * 31L, names[i % 3]);
      } else {
        numbers(i, i * 31L, i / 7.0);
      }
    }
    System.out.println(sum);
  }
}
