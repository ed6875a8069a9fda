// Ends while daemon threads park, lock, allocate and load classes. Arguments: return, exit, halt or signal; and how many
// milliseconds to wait first. It prints "busy", and exits with 0, 5 or 6, or else waits for the signal.
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;

public class BusyEnd {
    static final Object LOCK = new Object();
    static volatile Object made;

    static Object work() throws Exception {
        synchronized (LOCK) {
            made = new int[2][2];
            LOCK.notifyAll();
            LOCK.wait(1);
        }
        return BusyEnd.class.getDeclaredMethod("work");
    }

    static void keepBusy(ThreadFactory threads, ExecutorService pool) {
        threads.newThread(() -> {
            try { while (true) pool.submit(BusyEnd::work).get(); } catch (Exception e) { throw new AssertionError(e); }
        }).start();
    }

    public static void main(String[] args) throws Exception {
        ThreadFactory daemons = task -> {
            Thread thread = new Thread(task);
            thread.setDaemon(true);
            return thread;
        };
        Executors.newScheduledThreadPool(1, daemons).scheduleAtFixedRate(() -> daemons.newThread(() -> {}).start(), 0, 1, TimeUnit.MILLISECONDS);
        ExecutorService pool = Executors.newFixedThreadPool(2, daemons);
        keepBusy(daemons, pool);
        daemons.newThread(() -> {
            try { while (true) pool.submit(() -> {}).get(); } catch (Exception e) { throw new AssertionError(e); }
        }).start();
        if (Runtime.version().feature() >= 21) {
            keepBusy(daemons, (ExecutorService) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null));
        }
        Thread.sleep(Long.parseLong(args[1]));
        System.out.println("busy");
        if (args[0].equals("exit")) System.exit(5);
        if (args[0].equals("halt")) Runtime.getRuntime().halt(6);
        if (args[0].equals("signal")) Thread.sleep(Long.MAX_VALUE);
    }
}
