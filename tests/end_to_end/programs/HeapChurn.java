import java.util.ArrayDeque;

/** Makes the heap grow and shrink through young, concurrent and full collections. */
public class HeapChurn {
  public static void main(String[] args) {
    ArrayDeque<byte[]> kept = new ArrayDeque<>();
    for (int i = 0; i < 12_000; i++) {
      kept.add(new byte[i % 500 == 0 ? 1_500_000 : 10_000]);
      if (kept.size() > 1500) {
        kept.remove();
      }
    }
    System.gc();
    kept.clear();
    System.gc();
    System.gc();
  }
}
