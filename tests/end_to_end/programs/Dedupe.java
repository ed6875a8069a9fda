import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;

/** Runs the same code of its own on a "set" or a "list", which costs the library far more. */
public class Dedupe {
  static void distinct(Collection<Integer> seen) {
    for (int i = 0; i < 300; i++) {
      if (!seen.contains(i)) {
        seen.add(i);
      }
    }
  }

  static void copy(int[] numbers) {
    for (int i = 0; i < 25; i++) {
      System.arraycopy(numbers, 0, numbers, 1, 1);
    }
  }

  public static void main(String[] args) {
    Collection<Integer> set = new HashSet<>(1000);
    Collection<Integer> list = new ArrayList<>(1000);
    distinct(java.util.Map.of("set", set, "list", list).get(args[0]));
    copy(new int[2]);
  }
}
