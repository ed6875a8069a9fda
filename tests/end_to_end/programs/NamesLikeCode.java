import java.io.InputStream;
import java.nio.charset.StandardCharsets;

/** Runs a method, a source file and a thread whose names mean something to other tools. */
public class NamesLikeCode {
  public static final class Renamed {
    public static void nameThatIsReplaced() {}
  }

  static final class Loader extends ClassLoader {
    Class<?> define(byte[] bytes) {
      return defineClass(null, bytes, 0, bytes.length);
    }
  }

  // A constant is its length in two bytes, and its text.
  static String replace(String classFile, String name, String other) {
    return classFile.replace("\0" + (char) name.length() + name, "\0" + (char) other.length() + other);
  }

  public static void main(String[] args) throws Exception {
    Thread.currentThread().setName("@SUM(1);<b>&amp;");
    String method = "=cmd|' ,\033'!A1&lt";
    String classFile;
    try (InputStream in = NamesLikeCode.class.getResourceAsStream("NamesLikeCode$Renamed.class")) {
      classFile = new String(in.readAllBytes(), StandardCharsets.ISO_8859_1);
    }
    classFile = replace(classFile, "nameThatIsReplaced", method);
    classFile = replace(classFile, "NamesLikeCode.java", "../../<b>\nSF:x");
    Class<?> renamed = new Loader().define(classFile.getBytes(StandardCharsets.ISO_8859_1));
    Thread thread = new Thread(() -> {
      try {
        renamed.getMethod(method).invoke(null);
      } catch (ReflectiveOperationException e) {
        throw new AssertionError(e);
      }
    }, Thread.currentThread().getName());
    thread.start();
    thread.join();
  }
}
