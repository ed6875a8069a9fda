// A virtual thread's sleep is the first to need the scheduler's classes. Then main runs 1,000 scheduled tasks.
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

public class SleepFirst {
    public static void main(String[] args) throws Exception {
        Thread.ofVirtual().start(() -> { try { Thread.sleep(5); } catch (InterruptedException e) { return; } }).join();
        ScheduledExecutorService pool = Executors.newSingleThreadScheduledExecutor(task -> new Thread(task, "scheduled"));
        for (int i = 0; i < 1000; i++) pool.schedule(() -> {}, 0, TimeUnit.SECONDS).get();
        pool.shutdown();
    }
}
