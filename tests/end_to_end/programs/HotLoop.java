/** Runs one method until the JIT has compiled it, and then waits for its input to end. */
public class HotLoop {
  static int mix(int[] cells, int seed) {
    int cell = cells[seed & 7];
    cells[cell & 7] = seed / (cell | 1);
    return cells[seed >>> 29] + seed * 31;
  }

  static int cold() {
    return 1;
  }

  public static void main(String[] args) throws Exception {
    int[] cells = new int[8];
    int seed = cold();
    for (int i = 0; i < 30_000; i++) {
      seed = mix(cells, seed);
    }
    System.out.println("ready");
    System.in.read();
  }
}
