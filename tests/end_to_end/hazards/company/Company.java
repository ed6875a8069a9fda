// The one Java agent of these tests. Its argument is CLASS:ARGUMENT, and it hands over to that class.
import java.lang.instrument.Instrumentation;

public class Company {
    public static void premain(String options, Instrumentation instrumentation) throws Exception {
        String[] parts = options.split(":", 2);
        Class.forName(parts[0]).getMethod("premain", String.class, Instrumentation.class).invoke(null, parts[1], instrumentation);
    }
}
