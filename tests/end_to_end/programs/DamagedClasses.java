import java.io.InputStream;
import java.util.Arrays;
import java.util.Random;

/** Defines and links damaged copies of a class, and prints what the JVM makes of each. */
public class DamagedClasses extends ClassLoader {
  public static void main(String[] args) throws Exception {
    byte[] whole;
    try (InputStream in = DamagedClasses.class.getResourceAsStream("Hello.class")) {
      whole = in.readAllBytes();
    }
    Random random = new Random(1);
    for (int i = 0; i < 2000; i++) {
      byte[] bytes = Arrays.copyOf(whole, i % 10 == 0 ? random.nextInt(whole.length) : whole.length);
      // The methods are at the end, and small numbers make the indexes that are nearly right.
      int reach = i % 2 == 0 ? whole.length : 110;
      if (i % 10 != 0) {
        bytes[whole.length - 1 - random.nextInt(reach)] = (byte) random.nextInt(i % 3 == 0 ? 256 : 48);
      }
      String outcome = "linked";
      try {
        new DamagedClasses().defineClass("Hello", bytes, 0, bytes.length).getDeclaredFields();
      } catch (LinkageError e) {
        outcome = e.getClass().getName();
      }
      System.out.println(i + " " + outcome);
    }
  }
}
