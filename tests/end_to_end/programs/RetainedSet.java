/** Drops 48 MB, and ends with 40 MB alive: 24 MB of small arrays, and one array of 16 MB. */
public class RetainedSet {
  static Object[] kept;

  // With a header of 16 bytes, each array is a power of two.
  static Object[] make(int megabytes) {
    Object[] arrays = new Object[megabytes * 128 + 1];
    for (int i = 1; i < arrays.length; i++) {
      arrays[i] = new byte[8192 - 16];
    }
    arrays[0] = new byte[(16 << 20) - 16];
    return arrays;
  }

  public static void main(String[] args) {
    kept = make(32);
    System.gc();
    kept = null;
    System.gc();
    kept = make(24);
    // A concurrent collector shows what one cycle has freed in the pauses of the next.
    System.gc();
    System.gc();
  }
}
