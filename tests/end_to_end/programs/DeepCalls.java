/** Recurses as deep as its argument says, and then makes one more call from main. */
public class DeepCalls {
  static int down(int n) {
    return n == 1 ? 1 : 1 + down(n - 1);
  }

  static void after() {}

  public static void main(String[] args) {
    down(Integer.parseInt(args[0]));
    after();
  }
}
