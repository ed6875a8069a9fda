// Usage: RunGenerated CALLS. Calls each method and constructor of Generated0, Generated1 and so on with
// the arguments 0 to CALLS - 1, and prints a checksum of what each class returned and threw.
import java.lang.reflect.*;
import java.util.*;

public class RunGenerated {
    public static final RuntimeException FAILURE = new IllegalStateException();
    public static final Object[] OBJECTS = {null, "a", "b", 1, 2L, 'c', true, List.of()};

    // How many more times the generated code may recurse.
    public static int budget;

    // Calls back up to twice, and swallows some exceptions.
    public static int callBack(java.util.function.IntUnaryOperator callee, int argument) {
        for (int i = 0; i < argument % 3; i++) {
            try {
                callee.applyAsInt(argument + i);
            } catch (ArithmeticException e) {
                if (argument % 2 == 0) throw e;
            }
        }
        return argument;
    }

    static int call(Executable target, int argument) throws ReflectiveOperationException {
        budget = argument % 4 == 0 ? 3 : 0;
        try {
            if (target instanceof Method) return (Integer) ((Method) target).invoke(null, argument);
            ((Constructor<?>) target).newInstance(argument);
            return 1;
        } catch (InvocationTargetException e) {
            if (e.getCause() instanceof Error) throw e;
            return e.getCause().getClass().getName().hashCode();
        }
    }

    public static void main(String[] args) throws Exception {
        for (int index = 0; new java.io.File("Generated" + index + ".class").exists(); index++) {
            Class<?> type = Class.forName("Generated" + index);
            List<Executable> targets = new ArrayList<>(List.of(type.getDeclaredMethods()));
            targets.addAll(List.of(type.getDeclaredConstructors()));
            targets.sort(Comparator.comparing(Executable::getName));
            long checksum = 0;
            for (Executable target : targets) {
                for (int i = 0; i < Integer.parseInt(args[0]); i++) checksum = checksum * 31 + call(target, i);
            }
            System.out.println(type.getName() + " " + checksum);
        }
    }
}
