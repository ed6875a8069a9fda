// A virtual thread sleeps under 6,000 compiled frames, which the JVM must move to the heap.
public class VirtualDeepPark {
    static int down(int depth) throws InterruptedException {
        if (depth > 0) return down(depth - 1) + 1;
        Thread.sleep(1);
        return 0;
    }

    public static void main(String[] args) throws InterruptedException {
        Thread.ofVirtual().start(() -> {
            try {
                for (int i = 0; i < 300; i++) down(100);
                System.out.println(down(6000) + down(6000) + down(6000));
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
        }).join();
    }
}
