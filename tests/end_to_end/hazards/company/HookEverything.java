// An agent that counts entries in every loaded class whose name starts with its argument, such as "java.lang.S",
// must work under the tracer as without. This class is that agent too (needs ASM, and both on the boot class path).
// It prints "hooked true, work 4950". work() is entered 100 times.
import java.lang.instrument.*;
import java.security.ProtectionDomain;
import org.objectweb.asm.*;

public class HookEverything {
    public static long entries;
    public static void hook() { entries++; }

    public static void premain(String prefix, Instrumentation instrumentation) throws Exception {
        ClassWriter own = new ClassWriter(0);
        new ClassReader("HookEverything").accept(own, 0);
        addHooks(own.toByteArray());  // loads all that the transformer needs
        ClassFileTransformer transformer = new ClassFileTransformer() {
            @Override public byte[] transform(ClassLoader l, String name, Class<?> type, ProtectionDomain d, byte[] bytes) {
                return type == null ? null : addHooks(bytes);
            }
        };
        Class.forName(System.getProperty("load", "java.lang.Object"));
        instrumentation.addTransformer(transformer, true);
        for (Class<?> type : instrumentation.getAllLoadedClasses()) {
            if (type.getName().contains("Startrail")) System.out.println("sees " + type);
            if (type.getName().startsWith(prefix) && instrumentation.isModifiableClass(type)) {
                instrumentation.retransformClasses(type);
            }
        }
        instrumentation.removeTransformer(transformer);
    }

    static byte[] addHooks(byte[] given) {
        byte[] bytes = given.clone();
        bytes[7] = (byte) Math.min(given[7], 61);  // an old ASM refuses newer versions
        ClassReader reader = new ClassReader(bytes);
        ClassWriter writer = new ClassWriter(reader, 0);
        reader.accept(new ClassVisitor(Opcodes.ASM9, writer) {
            @Override public MethodVisitor visitMethod(int access, String name, String type, String s, String[] e) {
                return new MethodVisitor(Opcodes.ASM9, super.visitMethod(access, name, type, s, e)) {
                    @Override public void visitCode() {
                        super.visitCode();
                        super.visitMethodInsn(Opcodes.INVOKESTATIC, "HookEverything", "hook", "()V", false);
                    }
                };
            }
        }, 0);
        bytes = writer.toByteArray();
        bytes[7] = given[7];
        return bytes;
    }

    static int work(int n) { return Integer.parseInt(String.valueOf(n)); }

    public static void main(String[] args) {
        int sum = 0;
        for (int n = 0; n < 100; n++) sum += work(n);
        System.out.println("hooked " + (entries > 0) + ", work " + sum);
    }
}
