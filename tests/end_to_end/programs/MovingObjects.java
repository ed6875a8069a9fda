import java.lang.management.ManagementFactory;
import javax.management.ObjectName;

/** Locks and drops objects between collections, which move some and give others' addresses away. */
public class MovingObjects {
  static final class Lock {
    synchronized void take() {}
  }

  static final class Kept {}

  static final class Dropped {}

  static Object last;

  public static void main(String[] arguments) throws Exception {
    Lock shared = new Lock();
    Kept[] kept = new Kept[12 * 1000];
    for (int round = 0; round < 12; round++) {
      work(shared, kept, round);
      if (round % 3 == 2) {
        // JVMTI does not announce this collection under every collector.
        ManagementFactory.getPlatformMBeanServer()
            .invoke(
                new ObjectName("com.sun.management:type=DiagnosticCommand"),
                "gcClassHistogram",
                new Object[] {new String[0]},
                new String[] {String[].class.getName()});
      } else {
        System.gc();
      }
    }
    System.gc();
    System.out.println(kept.length);
  }

  static void work(Lock shared, Kept[] kept, int round) {
    Lock fresh = new Lock();
    for (int i = 0; i < 1000; i++) {
      synchronized (fresh) {
        shared.take();
      }
      last = new Dropped();
      kept[1000 * round + i] = new Kept();
    }
    last = null;
  }
}
