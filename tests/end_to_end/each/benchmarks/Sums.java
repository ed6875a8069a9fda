import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executors;
import org.openjdk.jmh.annotations.Benchmark;

/**
 * Runs as JMH does: the first JVM forks one for each benchmark, with its own options. There a worker
 * calls the method in a loop until the time is up. The arguments are that time in ms, and a size.
 */
public class Sums {
  static volatile boolean isDone;
  static int size;

  @Benchmark
  public int plain() {
    int sum = 0;
    for (int i = 0; i < size; i++) sum += i;
    return sum;
  }

  @Benchmark
  public String joined() {
    return "size " + 12345L * (size > 0 ? 1 : 0);
  }

  static void fork(String[] arguments, String benchmark) throws Exception {
    List<String> command = new ArrayList<>(List.of(System.getProperty("java.home") + "/bin/java"));
    command.addAll(java.lang.management.ManagementFactory.getRuntimeMXBean().getInputArguments());
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), "Sums"));
    command.addAll(List.of(arguments[0], arguments[1], benchmark));
    if (new ProcessBuilder(command).inheritIO().start().waitFor() != 0) System.exit(1);
  }

  public static void main(String[] arguments) throws Exception {
    if (arguments.length == 2) {
      fork(arguments, "plain");
      fork(arguments, "joined");
      return;
    }
    size = Integer.parseInt(arguments[1]);
    var workers = Executors.newFixedThreadPool(1);
    var operations =
        workers.submit(
            () -> {
              Sums state = new Sums();
              long count = 0;
              do {
                if (arguments[2].equals("plain")) {
                  state.plain();
                } else {
                  state.joined();
                }
                count++;
              } while (!isDone || count < 2);
              return count;
            });
    Thread.sleep(Long.parseLong(arguments[0]));
    isDone = true;
    System.out.println(operations.get());
    workers.shutdown();
  }
}
