import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** Keeps one array from each of 300 classes, which are then unloaded. Their files are 40 KB each. */
public class Donors {
  private static final String TEN = "0123456789";
  private static final String FIFTY = TEN + TEN + TEN + TEN + TEN;
  private static final String QUARTER = FIFTY + FIFTY + FIFTY + FIFTY + FIFTY;
  private static final String ONE = QUARTER + QUARTER + QUARTER + QUARTER;
  private static final String FIVE = ONE + ONE + ONE + ONE + ONE;

  static final List<Object> KEPT = new ArrayList<>();

  public static class Donor0000000 implements Supplier<Object> {
    static final String PADDING = FIVE + FIVE + FIVE + FIVE + FIVE + FIVE + FIVE + FIVE;

    @Override
    public Object get() {
      return keep(this, new long[3]);
    }
  }

  public static Object keep(Object donor, Object gift) {
    KEPT.add(gift);
    return gift;
  }

  public static void main(String[] args) throws Exception {
    String template = ClassMaker.template("Donors$Donor");
    for (int i = 1; i <= 300; i++) {
      String number = Integer.toString(10_000_000 + i).substring(1);
      Class<?> donor = new ClassMaker.Loader().define(template, number);
      ((Supplier<?>) donor.getConstructor().newInstance()).get();
      if (i % 25 == 0) {
        System.gc();
        Thread.sleep(300);
      }
    }
  }
}
