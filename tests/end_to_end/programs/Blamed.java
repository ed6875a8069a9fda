import java.util.ArrayList;
import java.util.List;

/** The library does nearly all the work, for lines 10, 14 and 18. */
public class Blamed {
  static final List<Object> KEPT = new ArrayList<>(1000);
  static String text = "x";

  static void join(int i) {
    KEPT.add(text + i); // <b>joined</b>
  }

  static void repeat() {
    KEPT.add(text.repeat(10_000));
  }

  static void callBack() {
    List.of(1, 2, 3).forEach(Blamed::allocate);
  }

  static void allocate(int length) {
    text = new char[length].length > 0 ? text : "";
  }

  public static void main(String[] arguments) {
    for (int i = 0; i < 100; i++) {
      join(i);
      repeat();
      callBack();
    }
  }
}
