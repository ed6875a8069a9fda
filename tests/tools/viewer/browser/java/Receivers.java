import java.net.URL;
import java.net.URLClassLoader;
import java.util.function.IntUnaryOperator;

// Call sites whose receivers are easily taken for one.
public class Receivers {
    public static final class Plugin implements IntUnaryOperator {
        @Override public int applyAsInt(int x) { return x; }
    }

    static int lambdas(IntUnaryOperator f, int i) { return f.applyAsInt(i); }
    static int plugins(IntUnaryOperator f, int i) { return f.applyAsInt(i); }
    static int skewed(IntUnaryOperator f, int i) { return f.applyAsInt(i); }
    static int seldom(IntUnaryOperator f, int i) { return f.applyAsInt(i); }

    static IntUnaryOperator loadPlugin() throws ReflectiveOperationException {
        URL[] path = {Receivers.class.getProtectionDomain().getCodeSource().getLocation()};
        Class<?> type = new URLClassLoader(path, null).loadClass("Receivers$Plugin");
        return (IntUnaryOperator) type.getConstructor().newInstance();
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        IntUnaryOperator[] three = {x -> x + 1, x -> x * 2, Math::abs};
        IntUnaryOperator[] two = {loadPlugin(), loadPlugin()};
        seldom(three[0], 0);
        for (int i = 0; i < 90_000; i++) lambdas(three[i % 3], i);
        for (int i = 0; i < 200_000; i++) skewed(three[i == 7 ? 1 : 0], i);
        for (int i = 0; i < 3_000; i++) plugins(two[i % 3 / 2], i);
        seldom(three[1], 0);
    }
}
