import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Two other languages. They are called by reflection, so that only the benchmarks need them. */
final class Runtimes {
  private Runtimes() {}

  /** Compiles and runs a script with closures and dynamic calls. */
  static long groovy(int size) throws Exception {
    String script = "class Sale { def shop; def cents }\n"
        + "def fib; fib = { n -> n < 2 ? n : fib(n - 1) + fib(n - 2) }\n"
        + "long total = 0\n"
        + size + ".times { round ->\n"
        + "  def sales = (1..1500).collect { new Sale(shop: \"s${it * 7919 % 37}\".toString(), cents: it + round) }\n"
        + "  total += sales.findAll { it.cents % 3 }.groupBy { it.shop }.collect { k, v -> v*.cents.sum() }.max()\n"
        + "  total += fib(15)\n"
        + "}\n"
        + "total";
    Class<?> shell = Class.forName("groovy.lang.GroovyShell");
    return (Long) shell.getMethod("evaluate", String.class).invoke(shell.getConstructor().newInstance(), script);
  }

  /** Runs Scala's compiler, which is written in Scala, on generated source. */
  static long scala(int size) throws Exception {
    StringBuilder source = new StringBuilder();
    for (int i = 0; i < size / 10 + 1; i++) {
      source.append(String.format("sealed trait Shape%1$d; case class Box%1$d(w: Int, h: Int) extends Shape%1$d;"
          + " case class Ring%1$d(r: Double) extends Shape%1$d\n"
          + "object Areas%1$d { def of(s: Shape%1$d) = s match { case Box%1$d(w, h) if w > %1$d => w * h * 1.0;"
          + " case Box%1$d(_, _) => 0.0; case Ring%1$d(r) => r * r }\n"
          + " def all(n: Int) = (for (w <- 1 to n; h <- 1 to w) yield of(Box%1$d(w, h))).groupBy(_ > 9) }\n", i));
    }
    Path folder = Files.createTempDirectory("scala");
    try {
      Path file = Files.writeString(folder.resolve("Shapes.scala"), source);
      String[] arguments = {"-usejavacp", "-nowarn", "-d", folder.toString(), file.toString()};
      Object compiled = Class.forName("scala.tools.nsc.Main").getMethod("process", String[].class)
          .invoke(null, (Object) arguments);
      if (Boolean.FALSE.equals(compiled)) throw new AssertionError("scalac failed");
      try (Stream<Path> files = Files.list(folder)) {
        return files.filter(path -> path.toString().endsWith(".class")).mapToLong(path -> path.toFile().length()).sum();
      }
    } finally {
      try (Stream<Path> files = Files.walk(folder)) {
        for (Path path : files.sorted(Comparator.reverseOrder()).collect(Collectors.toList())) Files.delete(path);
      }
    }
  }
}
