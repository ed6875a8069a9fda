import static org.objectweb.asm.Opcodes.*;

import java.io.IOException;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;

/** Writes legal bytecode that javac never does, for RunGenerated: with stack map frames and without. */
public final class OddClasses {
  private OddClasses() {}

  public static void main(String[] args) throws IOException {
    int index = 0;
    for (int version : new int[] {V1_5, V11}) {
      for (int constructor = 0; constructor < 4; constructor++) {
        String name = "Generated" + index++;
        ClassWriter type = Classes.start(name, version);
        addConstructor(type, name, constructor);
        if (constructor == 0) addMethods(type);
        Classes.save(name, type);
      }
    }
  }

  private static void addConstructor(ClassWriter type, String name, int kind) {
    type.visitField(0, "early", "I", null, null);
    Classes.method(type, 0, "<init>", "(I)V", code -> {
      Label other = new Label();
      if (kind == 0) { // one super() on each branch, the second after a store to a field
        jumpIfOdd(code, 1, other);
        finishConstructor(code, 0);
        code.visitLabel(other);
        code.visitVarInsn(ALOAD, 0);
        divideByArgument(code, 1);
        code.visitFieldInsn(PUTFIELD, name, "early", "I");
        finishConstructor(code, 0);
      } else if (kind == 1) { // `this` moves to another local before super(), and loses its own after
        code.visitVarInsn(ALOAD, 0);
        code.visitVarInsn(ASTORE, 2);
        code.visitVarInsn(ALOAD, 2);
        Classes.callObjectConstructor(code);
        divideByArgument(code, 1);
        code.visitVarInsn(ISTORE, 0);
        divideByArgument(code, 0);
        Classes.ops(code, RETURN);
      } else if (kind == 2) { // never calls super()
        divideByArgument(code, 1);
        Classes.ops(code, ACONST_NULL, ATHROW);
      } else { // the code after super() comes first in the file
        Label after = new Label();
        code.visitJumpInsn(GOTO, other);
        code.visitLabel(after);
        divideByArgument(code, 1);
        Classes.ops(code, RETURN);
        code.visitLabel(other);
        code.visitVarInsn(ALOAD, 0);
        Classes.callObjectConstructor(code);
        code.visitJumpInsn(GOTO, after);
      }
    });
  }

  private static void addMethods(ClassWriter type) {
    Classes.method(type, ACC_STATIC | ACC_SYNCHRONIZED, "reusesItsArgumentSlot", "(I)I", code -> {
      divideByArgument(code, 0);
      Classes.ops(code, I2D);
      code.visitVarInsn(DSTORE, 0);
      code.visitVarInsn(DLOAD, 0);
      code.visitLdcInsn("text");
      code.visitVarInsn(ASTORE, 0);
      Classes.ops(code, D2I, IRETURN);
    });
    Classes.method(type, ACC_STATIC, "loopsToItsFirstInstruction", "(I)I", code -> {
      Label start = new Label();
      code.visitLabel(start);
      code.visitIincInsn(0, -50);
      code.visitVarInsn(ILOAD, 0);
      code.visitJumpInsn(IFGT, start);
      Classes.ops(code, ICONST_1, ICONST_2, ICONST_3, IRETURN); // leaves values on the stack
    });
    Classes.method(type, ACC_STATIC, "keepsAnUninitialisedObjectInALocal", "(I)I", code -> {
      Label abandon = new Label();
      code.visitTypeInsn(NEW, Classes.OBJECT);
      code.visitVarInsn(ASTORE, 1);
      jumpIfOdd(code, 0, abandon);
      code.visitVarInsn(ALOAD, 1);
      Classes.callObjectConstructor(code);
      code.visitTypeInsn(NEW, Classes.OBJECT); // with no dup
      Classes.callObjectConstructor(code);
      Classes.ops(code, ICONST_0, IRETURN);
      code.visitLabel(abandon);
      divideByArgument(code, 0);
      Classes.ops(code, IRETURN);
    });
    Classes.method(type, ACC_STATIC, "fallsIntoAHandlerThatCoversItself", "(I)I", code -> {
      Label handler = new Label();
      Label end = new Label();
      code.visitTryCatchBlock(handler, end, handler, null);
      Classes.ops(code, ACONST_NULL);
      code.visitLabel(handler);
      Classes.ops(code, POP);
      code.visitIincInsn(0, 1);
      divideByArgument(code, 0);
      code.visitLabel(end);
      Classes.ops(code, IRETURN);
    });
    Classes.method(type, ACC_STATIC, "unlocksOutOfOrder", "(I)I", code -> {
      for (int opcode : new int[] {MONITORENTER, MONITOREXIT}) {
        for (String lock : new String[] {"first", "second"}) {
          code.visitLdcInsn(lock);
          Classes.ops(code, opcode);
        }
      }
      Classes.ops(code, ICONST_0, IRETURN);
    });
    Classes.method(type, ACC_STATIC, "hasDeadCodeAndAnEmptySwitch", "(I)I", code -> {
      Label live = new Label();
      code.visitVarInsn(ILOAD, 0);
      code.visitLookupSwitchInsn(live, new int[0], new Label[0]);
      Classes.ops(code, ICONST_0, IRETURN);
      code.visitLabel(live);
      Classes.ops(code, NOP, ICONST_1, IRETURN);
    });
  }

  private static void finishConstructor(MethodVisitor code, int self) {
    code.visitVarInsn(ALOAD, self);
    Classes.callObjectConstructor(code);
    Classes.ops(code, RETURN);
  }

  private static void jumpIfOdd(MethodVisitor code, int local, Label target) {
    code.visitVarInsn(ILOAD, local);
    Classes.ops(code, ICONST_1, IAND);
    code.visitJumpInsn(IFNE, target);
  }

  /** Pushes 5 / (local % 3), and so throws every third time. */
  private static void divideByArgument(MethodVisitor code, int local) {
    Classes.ops(code, ICONST_5);
    code.visitVarInsn(ILOAD, local);
    Classes.ops(code, ICONST_3, IREM, IDIV);
  }
}
