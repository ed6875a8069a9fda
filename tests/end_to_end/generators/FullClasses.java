import static org.objectweb.asm.Opcodes.*;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;

/**
 * Writes classes that leave probes no room, for RunGenerated: Generated0 has a full constant pool,
 * Generated1 a full table of locals, and Generated2 the deepest operand stack. CallsUntraced calls
 * them, in a row with a method that has room. NoRoom has no room either. Its methods call those
 * of their own names or of others, traced and native, and then throw or return.
 */
public final class FullClasses {
  private static final int LIMIT = 65535;
  private static final String HOLDS_LOCK = "(Ljava/lang/Object;)Z";

  private FullClasses() {}

  public static void main(String[] args) throws IOException {
    ClassWriter fullPool = withIdentityMethod("Generated0", 1, 1);
    fullPool.newUTF8("Code");
    int constant = 0;
    while (fullPool.newConst(constant) < LIMIT - 1) constant++;
    Classes.save("Generated0", fullPool);
    Classes.save("Generated1", withIdentityMethod("Generated1", 1, LIMIT));
    Classes.save("Generated2", withIdentityMethod("Generated2", LIMIT, 1));
    Classes.save("NoRoom", callingBack());
    Classes.save("CallsUntraced", caller());
  }

  private static ClassWriter callingBack() {
    ClassWriter type = withIdentityMethod("NoRoom", 1, 1);
    for (String name : new String[] {"fail", "traced"}) {
      MethodVisitor code = type.visitMethod(ACC_PUBLIC | ACC_STATIC, name, "(I)I", null, null);
      code.visitVarInsn(ILOAD, 0);
      code.visitMethodInsn(INVOKESTATIC, "CallsUntraced", "traced", "(I)I", false);
      code.visitInsn(ACONST_NULL);
      code.visitInsn(ATHROW);
      code.visitMaxs(LIMIT, 1);
    }
    addCallThatThrows(type, "interrupted");
    addCallThatThrows(type, "throwing");
    addCallThatThrows(type, "again");
    MethodVisitor code = type.visitMethod(ACC_PUBLIC | ACC_STATIC, "row", "(I)I", null, null);
    for (String callee : new String[] {"row", "traced", "row"}) {
      code.visitVarInsn(ILOAD, 0);
      code.visitMethodInsn(INVOKESTATIC, "CallsUntraced", callee, "(I)I", false);
    }
    code.visitInsn(IRETURN);
    code.visitMaxs(LIMIT, 1);
    // Returns for 0. Else it calls its caller with 0, and throws.
    code = type.visitMethod(ACC_PUBLIC | ACC_STATIC, "descend", "(I)I", null, null);
    Label leaf = new Label();
    code.visitVarInsn(ILOAD, 0);
    code.visitJumpInsn(IFEQ, leaf);
    code.visitInsn(ICONST_0);
    code.visitMethodInsn(INVOKESTATIC, "CallsUntraced", "pass", "(I)I", false);
    code.visitInsn(ACONST_NULL);
    code.visitInsn(ATHROW);
    code.visitLabel(leaf);
    code.visitFrame(F_SAME, 0, null, 0, null);
    code.visitInsn(ICONST_0);
    code.visitInsn(IRETURN);
    code.visitMaxs(LIMIT, 1);
    String thread = "java/lang/Thread";
    code = type.visitMethod(ACC_PUBLIC | ACC_STATIC, "holdsLock", HOLDS_LOCK, null, null);
    code.visitVarInsn(ALOAD, 0);
    code.visitMethodInsn(INVOKESTATIC, thread, "holdsLock", HOLDS_LOCK, false);
    code.visitInsn(ACONST_NULL);
    code.visitInsn(ATHROW);
    code.visitMaxs(LIMIT, 1);
    return type;
  }

  private static void addCallThatThrows(ClassWriter type, String name) {
    MethodVisitor code = type.visitMethod(ACC_PUBLIC | ACC_STATIC, name, "(I)I", null, null);
    code.visitVarInsn(ILOAD, 0);
    code.visitMethodInsn(INVOKESTATIC, "CallsUntraced", name, "(I)I", false);
    code.visitInsn(ACONST_NULL);
    code.visitInsn(ATHROW);
    code.visitMaxs(LIMIT, 1);
  }

  /** Adds the callees whose first word is not that of a plain path. */
  private static void addOddCallees(ClassWriter type) {
    MethodVisitor code = type.visitMethod(ACC_PUBLIC | ACC_STATIC, "interrupted", "(I)I", null, null);
    code.visitFieldInsn(GETSTATIC, "java/util/zip/Deflater", "NO_FLUSH", "I");
    code.visitInsn(IRETURN);
    code.visitMaxs(1, 1);

    code = type.visitMethod(ACC_PUBLIC | ACC_STATIC, "throwing", "(I)I", null, null);
    code.visitInsn(ACONST_NULL);
    code.visitInsn(ARRAYLENGTH);
    code.visitInsn(IRETURN);
    code.visitMaxs(1, 1);

    // Calls itself through the untraced method, while its argument is not 0.
    code = type.visitMethod(ACC_PUBLIC | ACC_STATIC, "again", "(I)I", null, null);
    Label done = new Label();
    code.visitVarInsn(ILOAD, 0);
    code.visitJumpInsn(IFEQ, done);
    code.visitInsn(ICONST_0);
    code.visitMethodInsn(INVOKESTATIC, "NoRoom", "again", "(I)I", false);
    code.visitInsn(IRETURN);
    code.visitLabel(done);
    code.visitFrame(F_SAME, 0, null, 0, null);
    code.visitInsn(ICONST_0);
    code.visitInsn(IRETURN);
    code.visitMaxs(1, 1);

    code = type.visitMethod(ACC_PUBLIC | ACC_STATIC, "pass", "(I)I", null, null);
    code.visitVarInsn(ILOAD, 0);
    code.visitMethodInsn(INVOKESTATIC, "NoRoom", "descend", "(I)I", false);
    code.visitInsn(IRETURN);
    code.visitMaxs(1, 1);

    code = type.visitMethod(ACC_PUBLIC | ACC_STATIC, "asksForLock", "(I)I", null, null);
    code.visitLdcInsn("lock");
    code.visitMethodInsn(INVOKESTATIC, "NoRoom", "holdsLock", HOLDS_LOCK, false);
    code.visitInsn(IRETURN);
    code.visitMaxs(1, 1);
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
    addCalls(type, "cutShort", "(I)I", "NoRoom.fail", "CallsUntraced.traced");
    addCatcher(type, "attempt", "cutShort");
    addOddCallees(type);
    List<String> calls = new ArrayList<>(List.of("CallsUntraced.row", "CallsUntraced.row",
        "CallsUntraced.attempt", "CallsUntraced.traced", "Generated2.identity"));
    for (String name : new String[] {"traced", "interrupted", "throwing", "again", "row"}) {
      addCalls(type, name + "Twice", "(I)I", "NoRoom." + name, "CallsUntraced." + name);
      addCatcher(type, name + "Attempt", name + "Twice");
      calls.add("CallsUntraced." + name + "Attempt");
    }
    addCatcher(type, "lockAttempt", "asksForLock");
    addCalls(type, "passOne", "(I)I", "CallsUntraced.pass");
    addCatcher(type, "passAttempt", "passOne");
    calls.addAll(List.of("CallsUntraced.lockAttempt", "CallsUntraced.passAttempt"));
    addCalls(type, "main", "([Ljava/lang/String;)V", calls.toArray(new String[0]));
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
