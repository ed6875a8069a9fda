import java.io.InputStream;

/** Drops 20 loaders, each after its class has named the class of its own arrays. */
public class Unloading {
  public static class Script implements Runnable {
    static Object arrays;

    @Override
    public void run() {
      arrays = Script[].class;
    }
  }

  static class Loader extends ClassLoader {
    Class<?> define(byte[] bytes) {
      return defineClass(null, bytes, 0, bytes.length);
    }
  }

  static void runOnce(byte[] bytes) throws Exception {
    ((Runnable) new Loader().define(bytes).getConstructor().newInstance()).run();
  }

  public static void main(String[] args) throws Exception {
    try (InputStream in = Unloading.class.getResourceAsStream("Unloading$Script.class")) {
      byte[] bytes = in.readAllBytes();
      for (int i = 0; i < 20; i++) runOnce(bytes);
    }
    // A class is retired a second after it is unloaded.
    for (int i = 0; i < 6; i++) {
      System.gc();
      Thread.sleep(500);
    }
  }
}
