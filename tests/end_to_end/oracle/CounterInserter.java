package oracle;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FrameNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/** Puts a call to {@link Oracle#count} before every instruction of a class. */
final class CounterInserter {
  private CounterInserter() {}

  /** Adds one entry to {@code owners} per instruction, in class-file order; its index is the counter. */
  static byte[] insert(byte[] original, List<String> owners) {
    ClassNode type = new ClassNode();
    new ClassReader(original).accept(type, ClassReader.EXPAND_FRAMES);
    for (MethodNode method : type.methods) {
      insert(method, String.join("\t", type.name.replace('/', '.'), method.name, method.desc), owners);
    }
    ClassWriter writer = new ClassWriter(0);
    type.accept(writer);
    return writer.toByteArray();
  }

  private static void insert(MethodNode method, String owner, List<String> owners) {
    // A frame names an uninitialised object by the label of its `new`, where the counter now is.
    Map<Object, Object> movedLabels = new HashMap<>();
    for (AbstractInsnNode instruction : method.instructions.toArray()) {
      if (instruction.getOpcode() < 0) continue;
      InsnList counter = new InsnList();
      counter.add(new LdcInsnNode(owners.size()));
      counter.add(new MethodInsnNode(Opcodes.INVOKESTATIC, "oracle/Oracle", "count", "(I)V"));
      owners.add(owner);
      if (instruction.getOpcode() == Opcodes.NEW) {
        LabelNode moved = new LabelNode();
        counter.add(moved);
        AbstractInsnNode node = instruction.getPrevious();
        for (; node != null && node.getOpcode() < 0; node = node.getPrevious()) {
          movedLabels.put(node, moved);
        }
      }
      method.instructions.insertBefore(instruction, counter);
    }
    for (AbstractInsnNode node : method.instructions) {
      if (node instanceof FrameNode) {
        ((FrameNode) node).local.replaceAll(type -> movedLabels.getOrDefault(type, type));
        ((FrameNode) node).stack.replaceAll(type -> movedLabels.getOrDefault(type, type));
      }
    }
    method.maxStack++;
  }
}
