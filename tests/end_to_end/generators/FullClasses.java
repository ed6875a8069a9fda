import static org.objectweb.asm.Opcodes.*;

import java.io.IOException;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;

/**
 * Writes classes that leave probes no room, for RunGenerated: Generated0 has a full constant pool,
 * Generated1 a full table of locals, and Generated2 the deepest operand stack.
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
