import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Small programs whose untraced code the JIT makes very fast, so that probes weigh the most. */
final class Kernels {
  private Kernels() {}

  /** Recursion and tiny calls. */
  static long queens(int size) {
    long solutions = 0;
    for (int i = 0; i < size / 10 + 1; i++) solutions += place(new int[10], 0);
    return solutions;
  }

  private static long place(int[] columns, int row) {
    if (row == columns.length) return 1;
    long solutions = 0;
    for (int column = 0; column < columns.length; column++) {
      if (!isSafe(columns, row, column)) continue;
      columns[row] = column;
      solutions += place(columns, row + 1);
    }
    return solutions;
  }

  private static boolean isSafe(int[] columns, int row, int column) {
    for (int above = 0; above < row; above++) {
      if (attacks(columns[above] - column, row - above)) return false;
    }
    return true;
  }

  private static boolean attacks(int across, int down) {
    return across == 0 || Math.abs(across) == down;
  }

  private interface Term {
    long value(long x);
  }

  /** Allocation and virtual calls: it builds expressions, and works them out. */
  static long trees(int size) {
    long sum = 0;
    for (int i = 0; i < size * 2; i++) sum += term(14, i).value(i);
    return sum;
  }

  private static Term term(int depth, int seed) {
    if (depth == 0) return seed % 3 == 0 ? x -> x : x -> seed;
    Term left = term(depth - 1, seed * 5 + 1 & 0xffff);
    Term right = term(depth - 1, seed * 7 + 2 & 0xffff);
    if (seed % 2 == 0) return x -> left.value(x) + right.value(x);
    return x -> left.value(x) ^ right.value(x + 1);
  }

  private static final class Vector {
    final double x;
    final double y;
    final double z;

    Vector(double x, double y, double z) {
      this.x = x;
      this.y = y;
      this.z = z;
    }

    Vector minus(Vector other) { return new Vector(x - other.x, y - other.y, z - other.z); }

    Vector times(double factor) { return new Vector(x * factor, y * factor, z * factor); }

    double dot(Vector other) { return x * other.x + y * other.y + z * other.z; }

    Vector unit() { return times(1 / Math.sqrt(dot(this))); }
  }

  /** Floating point over small objects: how many rays hit a ball. */
  static long rays(int size) {
    Vector[] balls = new Vector[24];
    for (int i = 0; i < balls.length; i++) balls[i] = new Vector(i % 5 - 2, i / 5 - 2, 6 + i % 3);
    long hits = 0;
    for (int row = 0; row < size * 12; row++) {
      for (int column = 0; column < 1200; column++) {
        Vector ray = new Vector(column / 1200.0 - 0.5, row / (size * 12.0) - 0.5, 1).unit();
        for (Vector ball : balls) {
          Vector miss = ball.minus(ray.times(ball.dot(ray)));
          if (miss.dot(miss) < 0.16) hits++;
        }
      }
    }
    return hits;
  }

  /** Array loops that the JIT can vectorise. */
  static long matrix(int size) {
    int order = 300;
    double[][] a = new double[order][order];
    for (int i = 0; i < order; i++) {
      for (int j = 0; j < order; j++) a[i][j] = (i * 31 + j * 17) % 11;
    }
    double[][] product = new double[order][order];
    for (int repeat = 0; repeat < size / 10 + 1; repeat++) {
      for (int i = 0; i < order; i++) {
        for (int k = 0; k < order; k++) {
          double factor = a[i][k];
          double[] from = a[k];
          double[] to = product[i];
          for (int j = 0; j < order; j++) to[j] += factor * from[j];
        }
      }
    }
    return (long) product[order / 2][order / 3];
  }

  /** Array loops with strides and branches. */
  static long sieve(int size) {
    long primes = 0;
    for (int repeat = 0; repeat < size / 4 + 1; repeat++) {
      boolean[] composite = new boolean[1_000_000];
      for (int i = 2; i < composite.length; i++) {
        if (composite[i]) continue;
        primes++;
        for (int multiple = 2 * i; multiple < composite.length; multiple += i) composite[multiple] = true;
      }
    }
    return primes;
  }

  /** Building, splitting and searching text. */
  static long strings(int size) {
    long checksum = 0;
    for (int i = 0; i < size * 300; i++) {
      StringBuilder line = new StringBuilder();
      for (int field = 0; field < 20; field++) line.append("Key").append(field).append('=').append(i * field).append(';');
      for (String field : line.toString().split(";")) {
        int equals = field.indexOf('=');
        checksum += Integer.parseInt(field.substring(equals + 1)) + field.toUpperCase().hashCode();
      }
    }
    return checksum;
  }

  static long streams(int size) {
    long checksum = 0;
    for (int i = 0; i < size; i++) {
      Map<Integer, Long> groups = IntStream.range(i, i + 60_000).filter(n -> n % 3 != 0).mapToObj(n -> n * 7L)
          .collect(Collectors.groupingBy(n -> (int) (n % 97), Collectors.summingLong(n -> n)));
      checksum += groups.values().stream().sorted().skip(10).mapToLong(Long::longValue).sum();
    }
    return checksum;
  }

  /** Hashing, trees and sorting of boxed keys. */
  static long maps(int size) {
    Map<Integer, Integer> counts = new HashMap<>();
    TreeMap<Integer, Integer> ordered = new TreeMap<>();
    int key = 1;
    for (int i = 0; i < size * 20_000; i++) {
      key = key * 1_103_515_245 + 12_345;
      counts.merge(key >>> 16, 1, Integer::sum);
      if (i % 4 == 0) ordered.put(key >>> 20, i);
    }
    List<Map.Entry<Integer, Integer>> entries = new ArrayList<>(counts.entrySet());
    entries.sort(Map.Entry.<Integer, Integer>comparingByValue().thenComparing(Map.Entry::getKey,
        Comparator.reverseOrder()));
    return entries.get(entries.size() / 2).getKey() * 31L + ordered.firstEntry().getValue();
  }
}
