// A tracer must count every frame up to the call that never returns, and nothing after it: here in
// compiled methods, a constructor, a class initialiser, a lock and a finally block. Exits with 7.
public class DeepExit {
    static boolean armed;
    static int unwound;

    static class Last {
        static int value = 3 + leave(4) + 5;
    }

    static int leave(int n) {
        System.out.println("leaving after " + unwound);
        System.exit(n + 3);
        return n;
    }

    final int value;

    DeepExit(int depth) { value = depth * 2 + descend(depth - 1) + 1; }

    static int descend(int depth) {
        if (depth == 0) return armed ? Last.value : 0;
        try {
            switch (depth % 3) {
                case 0: return new DeepExit(depth).value;
                case 1: synchronized (DeepExit.class) { return descend(depth - 1) + 1; }
                default: return (depth & 4) == 0 ? descend(depth - 1) : 2 + descend(depth - 1);
            }
        } finally {
            unwound++;
        }
    }

    public static void main(String[] args) {
        for (int i = 0; i < 1000; i++) descend(30);
        armed = true;
        System.out.println(descend(300));
    }
}
