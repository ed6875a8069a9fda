import static org.objectweb.asm.Opcodes.*;

import java.io.IOException;
import org.objectweb.asm.ClassWriter;

/** A class of methods without a branch, which call a random method and may throw around that. */
final class RandomCallee {
  static final String SUFFIX = "Callee";
  static final String INTERFACE = "java/util/function/IntUnaryOperator";
  static final String DESCRIPTOR = "L" + INTERFACE + ";";

  private RandomCallee() {}

  static void write(String owner, String method) throws IOException {
    String name = owner + SUFFIX;
    ClassWriter type = new ClassWriter(ClassWriter.COMPUTE_MAXS);
    type.visit(V11, ACC_PUBLIC | ACC_SUPER, name, null, Classes.OBJECT, new String[] {INTERFACE});
    type.visitField(ACC_PUBLIC | ACC_STATIC, "ONE", DESCRIPTOR, null, null);
    Classes.method(type, ACC_STATIC, "<clinit>", "()V", code -> {
      code.visitTypeInsn(NEW, name);
      code.visitInsn(DUP);
      code.visitMethodInsn(INVOKESPECIAL, name, "<init>", "()V", false);
      code.visitFieldInsn(PUTSTATIC, name, "ONE", DESCRIPTOR);
      code.visitInsn(RETURN);
    });
    Classes.method(type, 0, "<init>", "()V", code -> {
      code.visitVarInsn(ALOAD, 0);
      Classes.callObjectConstructor(code);
      code.visitInsn(RETURN);
    });
    Classes.method(type, 0, "applyAsInt", "(I)I", code -> {
      code.visitVarInsn(ILOAD, 1);
      code.visitMethodInsn(INVOKESTATIC, name, "divide", "(I)I", false);
      code.visitMethodInsn(INVOKESTATIC, owner, method, "(I)I", false);
      code.visitMethodInsn(INVOKESTATIC, name, "divide", "(I)I", false);
      code.visitInsn(IRETURN);
    });
    Classes.method(type, ACC_STATIC, "divide", "(I)I", code -> {
      code.visitVarInsn(ILOAD, 0);
      code.visitInsn(DUP);
      code.visitIntInsn(BIPUSH, 7);
      Classes.ops(code, IAND, IDIV, IRETURN);
    });
    Classes.save(name, type);
  }
}
