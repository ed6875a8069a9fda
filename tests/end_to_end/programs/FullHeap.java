/**
 * Keeps arrays of 64 KB until it has as many megabytes as its first argument says. It then makes
 * the megabytes of garbage that its second says.
 */
public class FullHeap {
  static volatile Object sink;

  public static void main(String[] args) {
    byte[][] kept = new byte[Integer.parseInt(args[0]) * 16][];
    for (int i = 0; i < kept.length; i++) {
      kept[i] = new byte[65536 - 16];
    }
    for (int i = Integer.parseInt(args[1]) * 16; i > 0; i--) {
      sink = new byte[65536 - 16];
    }
    sink = kept;
  }
}
