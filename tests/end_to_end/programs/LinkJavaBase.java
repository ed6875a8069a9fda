import java.net.URI;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Loads and links, and so verifies, every class of java.base. Prints their names. */
public class LinkJavaBase {
  public static void main(String[] args) throws Exception {
    Path root = FileSystems.getFileSystem(URI.create("jrt:/")).getPath("/modules/java.base");
    Object[] files;
    try (Stream<Path> walk = Files.walk(root)) {
      files = walk.map(root::relativize).toArray();
    }
    for (Object file : files) {
      String path = file.toString();
      if (!path.endsWith(".class") || path.equals("module-info.class")) continue;
      String name = path.substring(0, path.lastIndexOf('.')).replace('/', '.');
      Class.forName(name, false, null).getDeclaredFields();
      System.out.println(name);
    }
  }
}
