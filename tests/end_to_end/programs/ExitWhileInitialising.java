// Exits with 5 from a class initialiser, so that two paths are never finished.
public class ExitWhileInitialising {
    static class Outer {
        static int value = Integer.parseInt("2") * 3 + Inner.value;
    }

    static class Inner {
        static int value = 1;

        static {
            System.exit(5);
        }
    }

    public static void main(String[] args) {
        System.out.println(args.length + 1 + Outer.value);
    }
}
