package oracle;

import java.io.IOException;
import java.io.PrintWriter;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLongArray;

/**
 * Counts instructions the naive way, with a counter before each, sharing no code with Startrail.
 *
 * <p>{@code -javaagent:oracle.jar=PREFIX} counts in the classes whose names start with PREFIX, and at
 * exit writes {@code oracle.tsv} in the working folder, in the format of {@code startrail counts}.
 * It writes each thread's {@link ThreadOrder} to {@code oracle-order.txt}.
 * The classes' loaders must delegate to the class path.
 */
public final class Oracle implements ClassFileTransformer {
  private static final AtomicLongArray COUNTS = new AtomicLongArray(1 << 20);
  private static final long[] KEYS = new long[COUNTS.length()];
  private static final Queue<ThreadOrder> ORDERS = new ConcurrentLinkedQueue<>();
  private static final ThreadLocal<ThreadOrder> ORDER = ThreadLocal.withInitial(Oracle::newOrder);
  private static final int EXIT_ON_FAILURE = 99;

  private final String prefix;
  private final List<String> classFiles = new ArrayList<>();
  /** For each counter, the class, method and descriptor of its instruction. */
  private final List<String> owners = new ArrayList<>();

  private Oracle(String prefix) {
    this.prefix = prefix.replace('.', '/');
  }

  public static void premain(String prefix, Instrumentation instrumentation) {
    new ThreadOrder(); // its class must not load in the middle of the program's class loading
    Oracle oracle = new Oracle(prefix);
    instrumentation.addTransformer(oracle, true); // behind every agent that was loaded earlier
    Runtime.getRuntime().addShutdownHook(new Thread(oracle::report));
  }

  /** Called before each instruction. */
  public static void count(int counter) {
    COUNTS.incrementAndGet(counter);
    ORDER.get().add(counter, KEYS[counter]);
  }

  private static ThreadOrder newOrder() {
    ThreadOrder order = new ThreadOrder();
    ORDERS.add(order);
    return order;
  }

  @Override
  public byte[] transform(
      ClassLoader loader, String name, Class<?> redefined, ProtectionDomain domain, byte[] bytes) {
    if (name == null || !name.startsWith(prefix)) return null;
    try {
      return addCounters(bytes);
    } catch (IOException | RuntimeException e) {
      fail(e); // the JVM would ignore it, and the class would go uncounted
      return null;
    }
  }

  private synchronized byte[] addCounters(byte[] bytes) throws IOException {
    Path file = Files.createDirectories(Path.of("oracle")).resolve(classFiles.size() + ".class");
    classFiles.add(Files.write(file, bytes).toString());
    int first = owners.size();
    byte[] counting = CounterInserter.insert(bytes, owners);
    for (int i = first, place = 0; i < owners.size(); i++) {
      place = i > first && owners.get(i).equals(owners.get(i - 1)) ? place + 1 : 0;
      KEYS[i] = ThreadOrder.keyOf(owners.get(i), place);
    }
    return counting;
  }

  private synchronized void report() {
    try (PrintWriter out = new PrintWriter("oracle.tsv", StandardCharsets.UTF_8);
        PrintWriter orders = new PrintWriter("oracle-order.txt", StandardCharsets.UTF_8)) {
      List<String> instructions = Disassembler.offsetsAndMnemonics(classFiles);
      if (instructions.size() != owners.size()) {
        throw new IllegalStateException(
            "javap lists " + instructions.size() + " instructions, and ASM " + owners.size());
      }
      Map<String, Long> rows = new TreeMap<>();
      for (int i = 0; i < owners.size(); i++) {
        long count = COUNTS.get(i);
        if (count > 0) rows.merge(owners.get(i) + "\t" + instructions.get(i), count, Long::sum);
      }
      out.println("class\tmethod\tdescriptor\toffset\topcode\tcount");
      rows.forEach((instruction, count) -> out.println(instruction + "\t" + count));
      for (ThreadOrder order : ORDERS) {
        order.print(orders, counter -> owners.get(counter) + "\t" + instructions.get(counter));
      }
    } catch (IOException | RuntimeException e) {
      fail(e);
    }
  }

  private static void fail(Exception cause) {
    cause.printStackTrace();
    Runtime.getRuntime().halt(EXIT_ON_FAILURE);
  }
}
