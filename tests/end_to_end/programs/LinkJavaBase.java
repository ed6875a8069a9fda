import java.net.URI;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Loads and links, and so verifies, every class of java.base. It initialises none. */
public class LinkJavaBase {
  public static void main(String[] args) throws Exception {
    Path root = FileSystems.getFileSystem(URI.create("jrt:/")).getPath("/modules/java.base");
    Object[] files;
    try (Stream<Path> walk = Files.walk(root)) {
      files = walk.map(root::relativize).toArray();
    }
    int linked = 0;
    for (Object file : files) {
      String name = file.toString();
      if (!name.endsWith(".class") || name.equals("module-info.class")) continue;
      Class.forName(name.substring(0, name.length() - 6).replace('/', '.'), false, null)
          .getDeclaredFields();
      linked++;
    }
    System.out.println(linked);
  }
}
