import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.jacoco.core.analysis.Analyzer;
import org.jacoco.core.analysis.CoverageBuilder;
import org.jacoco.core.analysis.ICounter;
import org.jacoco.core.analysis.ISourceFileCoverage;
import org.jacoco.core.tools.ExecFileLoader;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.LineNumberNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * Prints "PATH:LINE FACT" for the lines of some classes. JaCoCo says "covered" or "missed", and
 * the bytecode gives the reasons that JaCoCo may have to hide a line.
 * Usage: JacocoLines EXEC FOLDER.
 */
public final class JacocoLines {
  private static final StringBuilder OUT = new StringBuilder();

  public static void main(String[] args) throws IOException {
    ExecFileLoader loader = new ExecFileLoader();
    loader.load(new File(args[0]));
    CoverageBuilder coverage = new CoverageBuilder();
    Analyzer analyzer = new Analyzer(loader.getExecutionDataStore(), coverage);
    try (Stream<Path> files = Files.walk(Path.of(args[1]))) {
      for (Path file : files.filter(path -> path.toString().endsWith(".class")).toList()) {
        byte[] bytes = Files.readAllBytes(file);
        analyzer.analyzeClass(bytes, file.toString());
        printReasons(bytes);
      }
    }
    for (ISourceFileCoverage file : coverage.getSourceFiles()) {
      for (int line = file.getFirstLine(); line <= file.getLastLine(); line++) {
        ICounter instructions = file.getLine(line).getInstructionCounter();
        if (instructions.getTotalCount() == 0) continue;
        print(file.getPackageName() + "/" + file.getName(), line,
            instructions.getCoveredCount() > 0 ? "covered" : "missed");
      }
    }
    System.out.print(OUT);
  }

  private static void printReasons(byte[] classFile) {
    ClassNode type = new ClassNode();
    new ClassReader(classFile).accept(type, ClassReader.SKIP_FRAMES);
    String path = type.name.substring(0, type.name.lastIndexOf('/') + 1) + type.sourceFile;
    for (MethodNode method : type.methods) {
      boolean isPrivate = (method.access & Opcodes.ACC_PRIVATE) != 0;
      // A try with resources catches Throwable.
      boolean hasFinally = method.tryCatchBlocks.stream()
          .anyMatch(block -> block.type == null || block.type.equals("java/lang/Throwable"));
      String reason = isPrivate && (method.name + method.desc).equals("<init>()V") ? "constructor"
          : hasFinally ? "finally" : null;
      if (reason == null) continue;
      for (AbstractInsnNode node : method.instructions) {
        if (node instanceof LineNumberNode) print(path, ((LineNumberNode) node).line, reason);
      }
    }
  }

  private static void print(String path, int line, String fact) {
    OUT.append(path).append(':').append(line).append(' ').append(fact).append('\n');
  }
}
