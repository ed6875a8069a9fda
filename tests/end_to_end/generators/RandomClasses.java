import static org.objectweb.asm.Opcodes.*;

import java.io.IOException;
import java.util.Random;
import org.objectweb.asm.ClassWriter;

/** Usage: RandomClasses SEED. Writes Generated0, Generated1 and so on, for RunGenerated. */
public final class RandomClasses {
  private static final int CLASSES = 24;
  static final int METHODS = 8;
  private static final int LINES_PER_METHOD = 100;

  private RandomClasses() {}

  public static void main(String[] args) throws IOException {
    Random random = new Random(Long.parseLong(args[0]));
    for (int index = 0; index < CLASSES; index++) {
      String name = "Generated" + index;
      boolean old = index % 4 == 3;
      ClassWriter type = Classes.start(name, old ? V1_5 : V11);
      type.visitSource(name + ".java", null);
      type.visitField(ACC_STATIC, "total", "I", null, null);
      for (int i = 0; i < METHODS; i++) {
        int access = ACC_STATIC | (random.nextInt(5) == 0 ? ACC_SYNCHRONIZED : 0);
        // The first half calls others only within the budget, which bounds the time of a call.
        int callees = i < METHODS / 2 ? 0 : METHODS / 2;
        int line = (i + 1) * LINES_PER_METHOD;
        Classes.method(type, access, "m" + i, "(I)I",
            code -> new RandomBody(code, random, name, callees, false, old, line).write());
      }
      Classes.method(type, 0, "<init>", "(I)V",
          code -> new RandomBody(code, random, name, 1, true, old, 1).write());
      Classes.save(name, type);
      RandomCallee.write(name, "m" + random.nextInt(METHODS));
    }
  }
}
