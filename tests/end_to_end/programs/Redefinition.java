// A tracer must go on counting a class that a second agent retransforms and redefines, while a frame of
// the old version is still running. This class is that agent too.
import java.lang.instrument.*;
import java.nio.charset.StandardCharsets;
import java.security.ProtectionDomain;

public class Redefinition {
    static Instrumentation instrumentation;

    static class Target {
        static String version() { return "version-1"; }
        static void run(Runnable inside) {
            System.out.println("before " + version());
            inside.run();
            System.out.println("after " + version());
        }
    }

    public static void premain(String options, Instrumentation given) { instrumentation = given; }

    static byte[] withVersion(byte[] classFile, int version) {
        return new String(classFile, StandardCharsets.ISO_8859_1).replaceAll("version-\\d", "version-" + version)
                .getBytes(StandardCharsets.ISO_8859_1);
    }

    static void retransform() {
        ClassFileTransformer transformer = new ClassFileTransformer() {
            @Override public byte[] transform(ClassLoader loader, String name, Class<?> type, ProtectionDomain domain, byte[] bytes) {
                return type == Target.class ? withVersion(bytes, 2) : null;
            }
        };
        instrumentation.addTransformer(transformer, true);
        try {
            instrumentation.retransformClasses(Target.class, Thread.class, Object.class, String.class);
        } catch (UnmodifiableClassException e) {
            throw new AssertionError(e);
        }
        instrumentation.removeTransformer(transformer);
    }

    static void redefine() {
        try (var in = Redefinition.class.getResourceAsStream("Redefinition$Target.class")) {
            instrumentation.redefineClasses(new ClassDefinition(Target.class, withVersion(in.readAllBytes(), 3)));
        } catch (java.io.IOException | ClassNotFoundException | UnmodifiableClassException e) {
            throw new AssertionError(e);
        }
    }

    public static void main(String[] args) {
        Target.run(Redefinition::retransform);
        Target.run(Redefinition::redefine);
        Target.run(() -> { });
    }
}
