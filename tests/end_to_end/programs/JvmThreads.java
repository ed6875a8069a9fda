// Gives work to the threads that the JVM starts itself: those for references, finalizers and
// notifications.
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.concurrent.CountDownLatch;
import javax.management.NotificationEmitter;

public class JvmThreads {
    static final CountDownLatch FINALIZED = new CountDownLatch(100);
    static final CountDownLatch NOTIFIED = new CountDownLatch(1);

    @Override
    @SuppressWarnings({"deprecation", "removal"})
    protected void finalize() {
        FINALIZED.countDown();
    }

    public static void main(String[] args) throws InterruptedException {
        for (GarbageCollectorMXBean collector : ManagementFactory.getGarbageCollectorMXBeans()) {
            ((NotificationEmitter) collector).addNotificationListener((news, unused) -> NOTIFIED.countDown(), null, null);
        }
        for (int i = 0; i < 100; i++) new JvmThreads();
        System.gc();
        FINALIZED.await();
        NOTIFIED.await();
    }
}
