import static org.objectweb.asm.Opcodes.*;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;

/** What the generators share. They write class files into the working folder. */
final class Classes {
  static final String OBJECT = "java/lang/Object";

  private Classes() {}

  /** From version 50 on, the methods get stack map frames. */
  static ClassWriter start(String name, int version) {
    ClassWriter type =
        new ClassWriter(version >= V1_6 ? ClassWriter.COMPUTE_FRAMES : ClassWriter.COMPUTE_MAXS);
    type.visit(version, ACC_PUBLIC | ACC_SUPER, name, null, OBJECT, null);
    return type;
  }

  static void method(
      ClassWriter type, int access, String name, String descriptor, Consumer<MethodVisitor> body) {
    MethodVisitor code = type.visitMethod(ACC_PUBLIC | access, name, descriptor, null, null);
    code.visitCode();
    body.accept(code);
    code.visitMaxs(0, 0);
    code.visitEnd();
  }

  static void ops(MethodVisitor code, int... opcodes) {
    for (int opcode : opcodes) code.visitInsn(opcode);
  }

  static void callObjectConstructor(MethodVisitor code) {
    code.visitMethodInsn(INVOKESPECIAL, OBJECT, "<init>", "()V", false);
  }

  static void save(String name, ClassWriter type) throws IOException {
    Files.write(Path.of(name + ".class"), type.toByteArray());
  }
}
