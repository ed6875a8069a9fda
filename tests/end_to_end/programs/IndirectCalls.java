// Calls methods that the JVM replaces, through reflection and through method handles. Argument: the rounds. Each has two
// clones of a Sheep, two calls of Math.tan and two that reach Object.hashCode. It needs java.lang opened.
import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Method;

public class IndirectCalls {
    static class Sheep implements Cloneable {
        static final MethodHandle CLONE = find();

        static MethodHandle find() {
            try {
                return MethodHandles.lookup().findVirtual(Object.class, "clone", methodType(Object.class));
            } catch (ReflectiveOperationException e) {
                throw new AssertionError(e);
            }
        }
    }
    static class Own { @Override public int hashCode() { return 1; } }

    static final Sheep DOLLY = new Sheep();
    static final Object[] HASHED = {DOLLY, new Own()};
    static Method clone, tan, hashCode;
    static MethodHandle tanHandle, hashCodeHandle;

    static void measured(int rounds) throws Throwable {
        for (int i = 0; i < rounds; i++) {
            clone.invoke(DOLLY);
            Object copy = (Object) Sheep.CLONE.invokeExact(DOLLY);
            tan.invoke(null, 1.0);
            double result = (double) tanHandle.invokeExact(1.0);
            for (Object object : HASHED) {
                hashCode.invoke(object);
                int hash = (int) hashCodeHandle.invokeExact(object);
            }
        }
    }

    public static void main(String[] args) throws Throwable {
        clone = Object.class.getDeclaredMethod("clone");
        clone.setAccessible(true);
        tan = Math.class.getMethod("tan", double.class);
        hashCode = Object.class.getMethod("hashCode");
        tanHandle = MethodHandles.lookup().unreflect(tan);
        hashCodeHandle = MethodHandles.lookup().unreflect(hashCode);
        measured(Integer.parseInt(args[0]));
    }
}
