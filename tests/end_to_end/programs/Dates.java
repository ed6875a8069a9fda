import java.lang.ref.WeakReference;
import java.time.LocalDate;
import java.util.Objects;

/** Parses 50 dates. The one with the number in the first argument does not exist. */
public class Dates {
  static int parsed;
  static class Months {
    static final int FEBRUARY = twice(1);
  }

  static int twice(int n) {
    return 2 * n;
  }

  static LocalDate parse(String text) {
    parsed++;
    return LocalDate.parse(text);
  }

  static String make(int number, boolean wrong) {
    int day = number % 5 + 10;
    if (wrong) {
      day = 31;
    }
    return "2021-0" + Months.FEBRUARY + "-" + day;
  }

  static void swallow() {
    try {
      Integer.parseInt("secret");
    } catch (NumberFormatException ignored) {
      parsed = 0;
    }
  }

  static Object pass(Object object) {
    return object;
  }

  public static void main(String[] arguments) throws Exception {
    int wrong = Integer.parseInt(arguments[0]);
    // The second argument moves the initialiser of a class to another thread, and nothing else.
    Thread early = new Thread(new java.util.concurrent.FutureTask<>(loader(arguments[1])));
    early.start();
    early.join();
    WeakReference<Object> passed = new WeakReference<>(pass(new Object()));
    System.gc();
    System.out.println(passed.get());
    swallow();
    swallow();
    for (int number = 1; number <= 50; number++) {
      try {
        parse(make(number, Objects.equals(number, wrong)));
      } finally {
        parsed += 0;
      }
    }
  }

  static java.util.concurrent.Callable<Object> loader(String name) {
    return () -> Class.forName(name);
  }
}
