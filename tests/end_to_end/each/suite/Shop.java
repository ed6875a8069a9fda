package shop;

import java.time.DayOfWeek;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The code under test. It is full of what makes the JDK's work differ between runs. */
public final class Shop {
  public interface Prices {
    int of(String item);
  }

  /** Has only an identity hash. */
  private static final class Basket {}

  private static final ExecutorService POOL = Executors.newCachedThreadPool();

  private Shop() {}

  static int distinctOrders(int count) {
    Collection<Integer> seen = new HashSet<>();
    for (int i = 0; i < count; i++) {
      if (!seen.contains(i * 7 % 300)) seen.add(i * 7 % 300);
    }
    return seen.size();
  }

  static String firstOffer() {
    for (String item : Set.of("tea", "rice", "salt", "oil", "figs", "soap", "jam")) {
      if (item.startsWith("s")) return item.substring(0, 1);
    }
    return "";
  }

  static int fillBaskets() {
    Map<Object, Integer> sizes = new HashMap<>();
    for (int i = 0; i < 200; i++) sizes.put(new Basket(), i);
    for (DayOfWeek day : DayOfWeek.values()) sizes.merge(day, 1, Integer::sum);
    sizes.put(Shop.class, 0);
    return sizes.size();
  }

  static String receipt() {
    return IntStream.range(0, 40)
        .mapToObj(i -> "item " + i % 9)
        .collect(Collectors.groupingBy(name -> name, Collectors.counting()))
        .entrySet()
        .stream()
        .sorted(Comparator.comparing(Map.Entry::getKey))
        .map(line -> String.format("%s x%d", line.getKey(), line.getValue()))
        .collect(Collectors.joining(", ", LocalDate.of(2020, 1, 2) + ": ", ""));
  }

  static int countInParallel() {
    return IntStream.range(0, 64).parallel().map(Shop::distinctOrders).sum();
  }

  static int countOnPool() throws Exception {
    List<Callable<Integer>> tasks = new ArrayList<>();
    for (int i = 0; i < 4; i++) tasks.add(Shop::fillBaskets);
    int sum = 0;
    for (Future<Integer> result : POOL.invokeAll(tasks)) sum += result.get();
    return sum;
  }

  static int countInStages() {
    return CompletableFuture.supplyAsync(Shop::fillBaskets, POOL)
        .thenCombine(CompletableFuture.supplyAsync(Shop::firstOffer), (n, s) -> n + s.length())
        .thenApplyAsync(n -> n + 1)
        .join();
  }

  static int total(Prices prices, String... items) {
    int sum = 0;
    for (String item : items) sum += prices.of(item);
    return sum;
  }
}
