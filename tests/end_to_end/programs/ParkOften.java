import java.util.concurrent.locks.LockSupport;

/** Calls one of the JDK's parking methods until the JIT has compiled it fully. It never waits. */
public class ParkOften {
  public static void main(String[] args) {
    for (int i = 0; i < 50_000; i++) {
      LockSupport.parkNanos(0);
    }
  }
}
