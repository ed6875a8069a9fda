// Virtual thread N, from 1 to 40, calls step 1,000 * N times and yields often. Main calls it
// 3,000,000 times before they start, so that it is compiled, and as often while they run.
import java.util.ArrayList;
import java.util.List;

public class VirtualCounts {
    static int step(int i) { return i & 1; }

    static int repeat(int times) {
        int sum = 0;
        for (int i = 0; i < times; i++) sum += step(i);
        return sum;
    }

    public static void main(String[] args) throws InterruptedException {
        repeat(3_000_000);
        List<Thread> threads = new ArrayList<>();
        for (int n = 1; n <= 40; n++) {
            int rounds = n;
            threads.add(Thread.ofVirtual().name("virtual-" + n).start(() -> {
                for (int round = 0; round < rounds; round++) {
                    repeat(1000);
                    Thread.yield();
                }
            }));
        }
        repeat(3_000_000);
        for (Thread thread : threads) thread.join();
    }
}
