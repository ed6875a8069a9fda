import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.function.IntSupplier;

/**
 * Usage: ClassMaker ROUNDS LOADERS PAUSE-MS [WIDE-METHODS]. Each loader defines classes with names of
 * their own, runs them, and is dropped. A round ends with a collection and a pause. With -Dnames=N,
 * the names come again after N loaders.
 */
public class ClassMaker {
  private static final String NUMBER = "0000000";
  private static final int CALLS_IN_A_WIDE_METHOD = 2000;

  public static class Base0000000 {
    @Override
    public int hashCode() {
      return 1;
    }
  }

  public static class Heir0000000 extends Base0000000 {}

  public static class Made0000000 extends Base0000000 implements IntSupplier {
    static int rounds;

    public Made0000000(int rounds) {
      Made0000000.rounds = rounds;
    }

    synchronized int step(int i) {
      if (i % 3 == 0) return hash(new Heir0000000());
      return i % 3 == 1 ? hash(this) : new Made0000000[i].length;
    }

    @Override
    public int getAsInt() {
      int sum = 0;
      for (int i = 0; i < rounds; i++) sum += step(i);
      try {
        return sum / (rounds % 4);
      } catch (ArithmeticException e) {
        return new Base0000000().hashCode();
      }
    }
  }

  public static int hash(Object object) {
    return object.hashCode();
  }

  static class Loader extends ClassLoader {
    Class<?> define(String template, String number) {
      return define(template.replace(NUMBER, number).getBytes(StandardCharsets.ISO_8859_1));
    }

    Class<?> define(byte[] bytes) {
      return defineClass(null, bytes, 0, bytes.length);
    }
  }

  static String template(String name) throws IOException {
    try (InputStream in = ClassMaker.class.getResourceAsStream(name + NUMBER + ".class")) {
      return new String(in.readAllBytes(), StandardCharsets.ISO_8859_1);
    }
  }

  /** A class that takes many tokens: each of its methods calls hash(""), again and again. */
  static byte[] wideClass(int methods) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    DataOutputStream out = new DataOutputStream(bytes);
    String[] texts = {
      "Wide", "java/lang/Object", "ClassMaker", "hash", "(Ljava/lang/Object;)I", "()V", "Code"
    };
    int[][] entries = {{7, 1}, {7, 2}, {7, 3}, {12, 4, 5}, {10, 10, 11}, {8, 1}};
    int firstName = 1 + texts.length + entries.length;
    out.writeInt(0xcafebabe);
    shorts(out, 0, 52, firstName + methods);
    for (String text : texts) text(out, text);
    for (int[] entry : entries) {
      out.writeByte(entry[0]);
      for (int i = 1; i < entry.length; i++) out.writeShort(entry[i]);
    }
    for (int i = 0; i < methods; i++) text(out, "run" + i);
    shorts(out, 0x21, 8, 9, 0, 0, methods);
    for (int i = 0; i < methods; i++) {
      int length = 6 * CALLS_IN_A_WIDE_METHOD + 1;
      shorts(out, 9, firstName + i, 6, 1, 7, 0, 12 + length, 1, 0, 0, length);
      for (int call = 0; call < CALLS_IN_A_WIDE_METHOD; call++) {
        shorts(out, 0x120d, 0xb800, 0x0c57); // ldc, invokestatic, pop
      }
      out.writeByte(0xb1);
      shorts(out, 0, 0);
    }
    shorts(out, 0);
    return bytes.toByteArray();
  }

  static void text(DataOutputStream out, String text) throws IOException {
    out.writeByte(1);
    out.writeUTF(text);
  }

  static void shorts(DataOutputStream out, int... values) throws IOException {
    for (int value : values) out.writeShort(value);
  }

  static void contendFor(IntSupplier one) throws InterruptedException {
    Thread rival = new Thread(one::getAsInt);
    synchronized (one) {
      rival.start();
      while (rival.getState() != Thread.State.BLOCKED) Thread.sleep(1);
    }
    rival.join();
  }

  public static void main(String[] args) throws Exception {
    String base = template("ClassMaker$Base");
    String heir = template("ClassMaker$Heir");
    String made = template("ClassMaker$Made");
    byte[] wide = args.length > 3 ? wideClass(Integer.parseInt(args[3])) : null;
    int names = Integer.getInteger("names", 10_000_000);
    int loaders = 0;
    for (int round = Integer.parseInt(args[0]); round > 0; round--) {
      for (int i = Integer.parseInt(args[1]); i > 0; i--) {
        Loader loader = new Loader();
        String number = Integer.toString(10_000_001 + loaders++ % names).substring(1);
        loader.define(base, number);
        loader.define(heir, number);
        Object one = loader.define(made, number).getConstructor(int.class).newInstance(loaders % 20);
        if (loaders == 3) {
          contendFor((IntSupplier) one);
        } else {
          ((IntSupplier) one).getAsInt();
        }
        if (wide != null) loader.define(wide).getMethod("run0").invoke(null);
      }
      System.gc();
      Thread.sleep(Long.parseLong(args[2]));
    }
    System.out.println(loaders);
  }
}
