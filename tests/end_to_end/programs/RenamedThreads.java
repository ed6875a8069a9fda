// Each thread has a name for a while only. It calls `work` 1, 10 or 100 times in all.
import java.util.concurrent.CountDownLatch;

public class RenamedThreads {
    static void work() {}

    static Runnable working(int times, Runnable then) {
        return () -> {
            for (int i = 0; i < times; i++) work();
            then.run();
        };
    }

    static void renameSelf(String passing, String last) {
        Thread.currentThread().setName(passing);
        Thread.currentThread().setName(last);
    }

    public static void main(String[] args) throws Exception {
        Thread self = new Thread(working(1, () -> renameSelf("by-itself", "self-done")), "first");
        self.start();
        self.join();

        CountDownLatch started = new CountDownLatch(1);
        Thread other = new Thread(working(10, () -> {
            started.countDown();
            while (!Thread.currentThread().getName().equals("other-done")) Thread.yield();
        }));
        other.start();
        started.await();
        other.setName("by-another");
        other.setName("other-done");
        other.join();

        if (Runtime.version().feature() < 21) return;
        Runnable task = working(100, () -> renameSelf("while-virtual", "virtual-done"));
        ((Thread) Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, task)).join();
    }
}
