import static org.objectweb.asm.Opcodes.*;

import java.util.Random;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;

/**
 * A valid method with a random flow graph, irreducible loops and overlapping handlers included, and
 * instructions that throw now and then. In a constructor, all of it comes before super(). It calls
 * other such methods, itself, its class's Callee, and code that calls that back.
 */
final class RandomBody {
  private static final String[] CAUGHT = {
    null, "java/lang/RuntimeException", "java/lang/ArithmeticException",
    "java/lang/NullPointerException", "java/lang/IndexOutOfBoundsException"
  };
  private static final int LONG_LOCAL = 2;
  private static final int FUEL = 4;
  private static final int RETURN_ADDRESS = 5;

  private final MethodVisitor code;
  private final Random random;
  private final String owner;
  private final int callees;
  private final boolean constructor;
  private final Label subroutine;
  /** The local that holds the generated code's own random state. */
  private final int state;
  /** Whether a long stays on the operand stack from block to block. */
  private final boolean carries;
  /** The last is the exit. */
  private final Label[] blocks;

  private int line;

  RandomBody(MethodVisitor code, Random random, String owner, int callees, boolean constructor,
      boolean subroutines, int firstLine) {
    this.code = code;
    this.random = random;
    this.owner = owner;
    this.callees = callees;
    this.constructor = constructor;
    line = firstLine;
    subroutine = subroutines && !constructor ? new Label() : null;
    state = constructor ? 1 : 0;
    carries = random.nextInt(3) == 0;
    blocks = new Label[2 + random.nextInt(random.nextInt(6) == 0 ? 80 : 12)];
    for (int i = 0; i < blocks.length; i++) blocks[i] = new Label();
  }

  void write() {
    int exit = blocks.length - 1;
    Label[] handlers = new Label[random.nextInt(5)];
    for (int i = 0; i < handlers.length; i++) {
      int from = random.nextInt(exit);
      handlers[i] = new Label();
      code.visitTryCatchBlock(blocks[from], blocks[from + 1 + random.nextInt(exit - from)],
          handlers[i], CAUGHT[random.nextInt(CAUGHT.length)]);
    }
    nextLine();
    ops(LCONST_1);
    code.visitVarInsn(LSTORE, LONG_LOCAL);
    code.visitIntInsn(BIPUSH, 10);
    code.visitVarInsn(ISTORE, FUEL);
    if (carries) ops(LCONST_0);
    for (int block = 0; block < exit; block++) {
      code.visitLabel(blocks[block]);
      advanceState();
      for (int i = random.nextInt(4); i > 0; i--) statement();
      nextLine();
      terminator(block);
    }
    code.visitLabel(blocks[exit]);
    leave();
    for (Label handler : handlers) {
      code.visitLabel(handler);
      ops(POP);
      if (carries) ops(LCONST_1);
      spendFuel();
      code.visitJumpInsn(GOTO, blocks[random.nextInt(blocks.length)]);
    }
    if (subroutine != null) {
      code.visitLabel(subroutine);
      code.visitVarInsn(ASTORE, RETURN_ADDRESS);
      divide();
      code.visitVarInsn(RET, RETURN_ADDRESS);
    }
  }

  private void statement() {
    switch (random.nextInt(18)) {
      case 0:
        divide();
        break;
      case 1: // an index out of bounds
        code.visitIntInsn(BIPUSH, 15);
        code.visitIntInsn(NEWARRAY, T_INT);
        pushBelow(16);
        ops(IALOAD, POP);
        break;
      case 2: // a null receiver, or one of several classes
        pushObject();
        code.visitMethodInsn(INVOKEVIRTUAL, Classes.OBJECT, "toString", "()Ljava/lang/String;", false);
        ops(POP);
        break;
      case 3:
        pushObject();
        code.visitTypeInsn(CHECKCAST, "java/lang/Comparable");
        ops(POP);
        break;
      case 4: // a negative size
        pushBelow(16);
        ops(ICONST_1, ISUB, ICONST_2);
        code.visitMultiANewArrayInsn("[[J", 2);
        ops(POP);
        break;
      case 5:
        newWithBranchingArgument();
        break;
      case 6:
        code.visitFieldInsn(GETSTATIC, owner, "total", "I");
        ops(ICONST_1, IADD);
        code.visitFieldInsn(PUTSTATIC, owner, "total", "I");
        break;
      case 7:
      case 8:
        if (callees == 0) break;
        code.visitVarInsn(ILOAD, state);
        code.visitMethodInsn(INVOKESTATIC, owner, "m" + random.nextInt(callees), "(I)I", false);
        ops(POP);
        break;
      case 9:
        // The old verifier wants one stack height at all calls of a subroutine, as there is here.
        if (subroutine != null) code.visitJumpInsn(JSR, subroutine);
        break;
      case 10:
        code.visitVarInsn(LLOAD, LONG_LOCAL);
        ops(DUP2, LADD);
        code.visitVarInsn(LSTORE, LONG_LOCAL);
        break;
      case 11:
      case 12:
      case 13:
      case 14:
        recurse();
        break;
      default:
        code.visitIincInsn(state, random.nextInt(400));
    }
  }

  /** Falls through to the next block unless it jumps or throws. */
  private void terminator(int block) {
    boolean loops = random.nextInt(3) == 0;
    int first = loops ? 0 : block + 1;
    if (loops) spendFuel();
    switch (random.nextInt(10)) {
      case 0:
        code.visitJumpInsn(GOTO, target(first));
        break;
      case 1:
        pushBelow(4);
        code.visitTableSwitchInsn(0, 2, target(first), blocks[block + 1], target(first), target(first));
        break;
      case 2:
        pushBelow(4);
        code.visitLookupSwitchInsn(blocks[block + 1], new int[] {-5, 1, 3},
            new Label[] {target(first), target(first), target(first)});
        break;
      case 3:
        pushBelow(4);
        code.visitJumpInsn(IFNE, blocks[block + 1]);
        code.visitFieldInsn(GETSTATIC, "RunGenerated", "FAILURE", "Ljava/lang/RuntimeException;");
        ops(ATHROW);
        break;
      case 4:
        if (constructor) break;
        pushBelow(4);
        code.visitJumpInsn(IFNE, blocks[block + 1]);
        leave();
        break;
      case 5:
        break;
      default:
        pushBelow(2);
        code.visitJumpInsn(random.nextBoolean() ? IFEQ : IFNE, target(first));
    }
  }

  /** Any of these can lead back here, so they share a budget. */
  private void recurse() {
    Label spent = new Label();
    code.visitFieldInsn(GETSTATIC, "RunGenerated", "budget", "I");
    ops(ICONST_1, ISUB, DUP);
    code.visitFieldInsn(PUTSTATIC, "RunGenerated", "budget", "I");
    code.visitJumpInsn(IFLT, spent);
    // Calls in a row leave no decision between them.
    for (int calls = 1 + random.nextInt(2); calls > 0; calls--) {
      int kind = random.nextInt(5);
      if (kind == 0) {
        code.visitTypeInsn(NEW, owner);
        ops(DUP);
      } else if (kind > 2) {
        code.visitFieldInsn(GETSTATIC, owner + RandomCallee.SUFFIX, "ONE", RandomCallee.DESCRIPTOR);
      }
      pushBelow(1024);
      if (kind == 0) {
        code.visitMethodInsn(INVOKESPECIAL, owner, "<init>", "(I)V", false);
      } else if (kind == 3) {
        code.visitMethodInsn(INVOKEINTERFACE, RandomCallee.INTERFACE, "applyAsInt", "(I)I", true);
      } else if (kind == 4) {
        String descriptor = "(" + RandomCallee.DESCRIPTOR + "I)I";
        code.visitMethodInsn(INVOKESTATIC, "RunGenerated", "callBack", descriptor, false);
      } else {
        String name = "m" + random.nextInt(RandomClasses.METHODS);
        code.visitMethodInsn(INVOKESTATIC, owner, name, "(I)I", false);
      }
      ops(POP);
    }
    code.visitLabel(spent);
  }

  private void nextLine() {
    Label here = new Label();
    code.visitLabel(here);
    code.visitLineNumber(line++, here);
  }

  private void newWithBranchingArgument() {
    Label otherwise = new Label();
    Label join = new Label();
    code.visitTypeInsn(NEW, "java/lang/StringBuilder");
    ops(DUP);
    pushBelow(8);
    code.visitJumpInsn(IFNE, otherwise);
    ops(ICONST_M1); // makes the constructor throw
    code.visitJumpInsn(GOTO, join);
    code.visitLabel(otherwise);
    ops(ICONST_3);
    code.visitLabel(join);
    code.visitMethodInsn(INVOKESPECIAL, "java/lang/StringBuilder", "<init>", "(I)V", false);
    ops(POP);
  }

  private void leave() {
    if (constructor) {
      code.visitVarInsn(ALOAD, 0);
      Classes.callObjectConstructor(code);
      ops(RETURN);
    } else {
      code.visitVarInsn(ILOAD, state);
      ops(IRETURN);
    }
  }

  private void spendFuel() {
    code.visitIincInsn(FUEL, -1);
    code.visitVarInsn(ILOAD, FUEL);
    code.visitJumpInsn(IFLE, blocks[blocks.length - 1]);
  }

  private void divide() {
    ops(ICONST_5);
    pushBelow(16);
    ops(IDIV, POP);
  }

  private void advanceState() {
    code.visitVarInsn(ILOAD, state);
    code.visitLdcInsn(random.nextInt() | 1);
    ops(IMUL, ICONST_1, IADD);
    code.visitVarInsn(ISTORE, state);
  }

  private void pushObject() {
    code.visitFieldInsn(GETSTATIC, "RunGenerated", "OBJECTS", "[Ljava/lang/Object;");
    pushBelow(8);
    ops(AALOAD);
  }

  private void pushBelow(int powerOfTwo) {
    code.visitVarInsn(ILOAD, state);
    code.visitIntInsn(BIPUSH, 8 + random.nextInt(20));
    ops(IUSHR);
    code.visitIntInsn(BIPUSH, powerOfTwo - 1);
    ops(IAND);
  }

  private Label target(int first) {
    return blocks[first + random.nextInt(blocks.length - first)];
  }

  private void ops(int... opcodes) {
    Classes.ops(code, opcodes);
  }
}
