/** Each recursive call returns straight to the same return instruction. */
public class TailReturns {
  static void descend(int depth) {
    if (depth > 0) descend(depth - 1);
  }

  public static void main(String[] args) {
    descend(5);
  }
}
