import static org.objectweb.asm.Opcodes.*;

import java.io.IOException;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;

/**
 * Writes classes that leave probes no room, for RunGenerated: Generated0 has a full constant pool,
 * Generated1 a full table of locals, and Generated2 the deepest operand stack. CallsUntraced calls
 * them, in a row with a method that has room. Generated3 has no room either, and calls that method
 * before it throws.
 */
public final class FullClasses {
  private static final int LIMIT = 65535;

  private FullClasses() {}

  public static void main(String[] args) throws IOException {
    ClassWriter fullPool = withIdentityMethod("Generated0", 1, 1);
    fullPool.newUTF8("Code");
    int constant = 0;
    while (fullPool.newConst(constant) < LIMIT - 1) constant++;
    Classes.save("Generated0", fullPool);
    Classes.save("Generated1", withIdentityMethod("Generated1", 1, LIMIT));
    Classes.save("Generated2", withIdentityMethod("Generated2", LIMIT, 1));
    Classes.save("Generated3", callingBack());
    Classes.save("CallsUntraced", caller());
  }

  private static ClassWriter callingBack() {
    ClassWriter type = withIdentityMethod("Generated3", 1, 1);
    for (String name : new String[] {"fail", "traced"}) {
      MethodVisitor code = type.visitMethod(ACC_PUBLIC | ACC_STATIC, name, "(I)I", null, null);
      code.visitVarInsn(ILOAD, 0);
      code.visitMethodInsn(INVOKESTATIC, "CallsUntraced", "traced", "(I)I", false);
      code.visitInsn(ACONST_NULL);
      code.visitInsn(ATHROW);
      code.visitMaxs(LIMIT, 1);
    }
    return type;
  }

  private static void addCatcher(ClassWriter type, String name, String callee) {
    MethodVisitor code = type.visitMethod(ACC_PUBLIC | ACC_STATIC, name, "(I)I", null, null);
    Label start = new Label();
    Label handler = new Label();
    code.visitTryCatchBlock(start, handler, handler, null);
    code.visitLabel(start);
    code.visitVarInsn(ILOAD, 0);
    code.visitMethodInsn(INVOKESTATIC, "CallsUntraced", callee, "(I)I", false);
    code.visitInsn(IRETURN);
    code.visitLabel(handler);
    code.visitFrame(F_SAME1, 0, null, 1, new Object[] {"java/lang/Throwable"});
    code.visitInsn(ICONST_0);
    code.visitInsn(IRETURN);
    code.visitMaxs(2, 1);
  }

  private static ClassWriter caller() {
    ClassWriter type = withIdentityMethod("CallsUntraced", 1, 1);
    addCalls(type, "traced", "(I)I");
    addCalls(type, "row", "(I)I", "Generated0.identity", "CallsUntraced.traced",
        "Generated0.identity", "Generated2.identity", "Generated1.identity", "Generated2.identity");
    addCalls(type, "cutShort", "(I)I", "Generated3.fail", "CallsUntraced.traced");
    addCatcher(type, "attempt", "cutShort");
    addCalls(type, "main", "([Ljava/lang/String;)V", "CallsUntraced.row", "CallsUntraced.row",
        "CallsUntraced.attempt", "CallsUntraced.traced", "Generated2.identity");
    return type;
  }

  /** Adds a method that passes a number through the callees. */
  private static void addCalls(ClassWriter type, String name, String descriptor, String... callees) {
    MethodVisitor code = type.visitMethod(ACC_PUBLIC | ACC_STATIC, name, descriptor, null, null);
    code.visitInsn(ICONST_1);
    for (String callee : callees) {
      String[] parts = callee.split("\\.");
      code.visitMethodInsn(INVOKESTATIC, parts[0], parts[1], "(I)I", false);
    }
    code.visitInsn(descriptor.endsWith("V") ? RETURN : IRETURN);
    code.visitMaxs(1, 1);
  }

  private static ClassWriter withIdentityMethod(String name, int maxStack, int maxLocals) {
    ClassWriter type = new ClassWriter(0);
    type.visit(V11, ACC_PUBLIC | ACC_SUPER, name, null, Classes.OBJECT, null);
    MethodVisitor code = type.visitMethod(ACC_PUBLIC | ACC_STATIC, "identity", "(I)I", null, null);
    code.visitVarInsn(ILOAD, 0);
    code.visitVarInsn(ISTORE, maxLocals - 1);
    code.visitVarInsn(ILOAD, maxLocals - 1);
    code.visitInsn(IRETURN);
    code.visitMaxs(maxStack, maxLocals);
    return type;
  }
}
