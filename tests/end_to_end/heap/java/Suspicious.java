import com.sun.management.HotSpotDiagnosticMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.ref.Reference;
import java.util.HashMap;
import java.util.Map;

/**
 * Holds memory in several ways, of which two grow between its two collections. After each of those it
 * has the JVM write N.hprof.
 */
public final class Suspicious {
  static final class Link {
    final byte[] load = new byte[984];
    final Link next;

    Link(Link next) {
      this.next = next;
    }
  }

  static final class Shared {
    final byte[] load = new byte[9984];
  }

  static final class Left {
    static final Shared[] ALL = new Shared[200];
  }

  static final class Right {
    static final Shared[] ALL = new Shared[200];
  }

  static class Base {
    final long smallest = Long.MIN_VALUE;
  }

  static final class Sample extends Base {
    final boolean yes = true;
    final byte minus = -3;
    final char letter = '\u00e9';
    final short zero = 0;
    final float tenth = -0.1f;
    final double nan = Double.NaN;
    final Object nothing = null;
    final String latin = "=caf\u00e9\t";
    final String wide = "\u20ac\ud83d\ude00";
    final String lengthy = "x".repeat(300);
    final int[] numbers = {-1, 0, 7};
  }

  static final Map<Integer, byte[]> STEADY = new HashMap<>(1024);
  static final Map<Integer, byte[]> GROWING = new HashMap<>(1024);
  static final byte[][][] SHELVES = {new byte[60][], new byte[60][]};
  static final Sample SAMPLE = new Sample();
  static Link chain;

  private Suspicious() {}

  public static void main(String[] args) throws IOException {
    for (int i = 0; i < 100; i++) STEADY.put(i, new byte[59_984]);
    for (int i = 0; i < 200; i++) Left.ALL[i] = Right.ALL[i] = new Shared();
    for (int round = 1; round <= 2; round++) {
      for (int i = 0; i < 50; i++) GROWING.put(GROWING.size(), new byte[39_984]);
      for (int i = 0; i < 1500; i++) chain = new Link(chain);
      // Only the first shelf is a suspect, and only the second grows.
      for (int i = 0; i < 60; i++) SHELVES[0][i] = new byte[49_984];
      for (int i = 0; i < 20 * round; i++) SHELVES[1][i] = new byte[9984];
      collect(round, round == 2 ? STEADY : null);
    }
  }

  /** The second time, the shortest path to the steady map starts in this frame. */
  private static void collect(int round, Object inUse) throws IOException {
    System.gc();
    ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
        .dumpHeap(round + ".hprof", false);
    Reference.reachabilityFence(inUse);
  }
}
