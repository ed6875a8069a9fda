// Catches overflows inside recursions, and then runs straight code in the frames below them.
public class AfterOverflow {
    static void down() {
        try {
            down();
        } catch (StackOverflowError e) {
            return;
        }
    }

    static void ping() {
        try {
            pong();
        } catch (StackOverflowError e) {
            return;
        }
    }

    static void pong() { ping(); }

    static int leaf(int n) { return n + 1; }

    static void viaDown() { down(); }

    static void viaPing() { ping(); }

    static int round() {
        viaDown();
        leaf(1);
        viaPing();
        return leaf(2);
    }

    public static void main(String[] args) {
        int sum = 0;
        for (int i = 0; i < 8; i++) sum += round();
        System.out.println(sum);
    }
}
