import java.io.InputStream;

/** Defines a plugin and its base class in each of as many loaders as its argument says. */
public class PluginLoaders {
  public static class Base {
    int step() {
      return 1;
    }

    int spare() {
      return 2;
    }
  }

  public static class Plugin extends Base implements Runnable {
    static boolean never;

    @Override
    int spare() {
      return 3;
    }

    @Override
    public void run() {
      Base self = this;
      self.step();
      if (never) {
        self.spare();
      }
    }
  }

  static final class Loader extends ClassLoader {
    Class<?> define(byte[] bytes) {
      return defineClass(null, bytes, 0, bytes.length);
    }
  }

  static byte[] bytesOf(String name) throws Exception {
    try (InputStream in = PluginLoaders.class.getResourceAsStream(name + ".class")) {
      return in.readAllBytes();
    }
  }

  public static void main(String[] args) throws Exception {
    byte[] base = bytesOf("PluginLoaders$Base");
    byte[] plugin = bytesOf("PluginLoaders$Plugin");
    for (int i = Integer.parseInt(args[0]); i > 0; i--) {
      Loader loader = new Loader();
      loader.define(base);
      ((Runnable) loader.define(plugin).getConstructor().newInstance()).run();
    }
  }
}
