/** Loops of one line, whose hundredth call fails: in the library, and in the method itself. */
public class OneLineCalls {
    static int port(String line) { return Integer.parseInt(line.substring(line.indexOf(':') + 1)); }

    static int share(int whole, int parts) { return whole / parts; }

    public static void main(String[] args) {
        try {
            for (int i = 1; ; i++) port(i == 100 ? "host: 80" : "host:80");
        } catch (NumberFormatException expected) {
            System.out.println(expected);
        }
        try {
            for (int i = 99; ; i--) share(7200, i);
        } catch (ArithmeticException expected) {
            System.out.println(expected);
        }
    }
}
