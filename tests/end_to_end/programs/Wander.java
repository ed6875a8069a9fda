// Takes seeded walks through recursion, overloads and exceptions, on many threads, for the tests of
// seeking. They know its line numbers. Arguments: the number of walks of the main thread.
import java.util.Random;

public class Wander {
    static final class Gate {
        Gate(int key) {
            if (key % 5 == 0) throw new IllegalStateException();
        }
    }

    static int step(long from) {
        return step((int) from) + 1;
    }

    static int step(int from) {
        return from * 31;
    }

    static int walk(Random random, int depth) {
        int sum = step((long) depth);
        for (int left = depth == 0 ? 0 : random.nextInt(4); left > 0; left--) {
            try {
                sum += walk(random, depth - 1);
            } catch (IllegalStateException e) {
                if (depth % 2 == 0) throw e;
            }
        }
        new Gate(random.nextInt(100));
        return sum;
    }

    static void walks(int seed, int count) {
        Random random = new Random(seed);
        for (int i = 0; i < count; i++) {
            try {
                walk(random, 7);
            } catch (IllegalStateException e) {
                step(i);
            }
        }
    }

    static void descend(int depth) {
        if (depth > 0) descend(depth - 1);
        else Runtime.getRuntime().exit(0);
    }

    public static void main(String[] args) throws Exception {
        int count = Integer.parseInt(args[0]);
        Thread beside = new Thread(() -> walks(1, count), "beside");
        beside.start();
        walks(2, count);
        for (int i = 0; i < 150; i++) {
            int seed = i;
            Thread brief = new Thread(() -> walks(seed, 1), "brief-" + i);
            brief.start();
            brief.join();
        }
        beside.join();
        descend(2);
    }
}
