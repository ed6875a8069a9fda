import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ForkJoinPool;

/** Prints what Java leaves unspecified. The argument is a number of threads that run before. */
public class Unordered {
  static final class Plain {}

  public static void main(String[] arguments) throws Exception {
    for (int i = 0; i < Integer.parseInt(arguments[0]); i++) {
      Thread other = new Thread();
      other.start();
      other.join();
    }
    System.out.println(Set.of("a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k", "l", "m"));
    System.out.println(Map.of(1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6, 7, 7).keySet());
    System.out.println(new Plain().hashCode() + " " + System.identityHashCode(new Plain()));
    System.out.println(Thread.State.NEW.hashCode() + " " + Plain.class.hashCode());
    System.out.println(CompletableFuture.supplyAsync(Plain::new).thenApplyAsync(Plain::hashCode).get());

    // A stage whose input is there already goes to its pool another way.
    CompletableFuture<Plain> input = new CompletableFuture<>();
    if (arguments[0].equals("0")) input.complete(new Plain());
    CompletableFuture<Integer> hash = input.thenApplyAsync(Plain::hashCode, new ForkJoinPool(1));
    input.complete(new Plain());
    System.out.println(hash.get());

    Plain one = new Plain();
    int first = one.hashCode();
    Set<Integer> hashes = new HashSet<>();
    for (int i = 0; i < 100_000; i++) hashes.add(new Plain().hashCode());
    System.gc();
    System.out.println("stays " + (first == one.hashCode()) + ", spreads " + (hashes.size() > 99_900));
  }
}
