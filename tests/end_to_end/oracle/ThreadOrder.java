package oracle;

import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.IntFunction;

/**
 * The order of one thread's instructions: the first ones in full, and then a hash of all so far at
 * regular steps. instruction_order.cc writes the same lines from a trace.
 */
final class ThreadOrder {
  private static final int IN_FULL = 1000;
  private static final int STEP = 1 << 14;
  private static final long MULTIPLIER = 0x9e3779b97f4a7c15L;

  private final int[] first = new int[IN_FULL];
  private final Queue<String> hashes = new ConcurrentLinkedQueue<>(); // printed while daemons run
  private long count;
  private long hash;

  /** What stands for an instruction in the hash. Its place in its method counts from 0. */
  static long keyOf(String owner, int place) {
    long key = 0;
    for (byte next : owner.getBytes(StandardCharsets.UTF_8)) key = mix(key, next & 0xff);
    return mix(key, place);
  }

  private static long mix(long hash, long value) {
    return (Long.rotateLeft(hash, 23) ^ value) * MULTIPLIER;
  }

  void add(int counter, long key) {
    if (count < IN_FULL) first[(int) count] = counter;
    hash = mix(hash, key);
    if (++count % STEP == 0) hashes.add(hashLine());
  }

  private String hashLine() {
    // Not +, which the JVM would link here, on top of the program's stack.
    return new StringBuilder("after ").append(count).append(": ").append(Long.toHexString(hash)).toString();
  }

  /** An empty line ends it. */
  void print(PrintWriter out, IntFunction<String> nameOfCounter) {
    for (int i = 0; i < Math.min(count, IN_FULL); i++) out.println(nameOfCounter.apply(first[i]));
    hashes.forEach(out::println);
    out.println(hashLine());
    out.println();
  }
}
