import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;

/**
 * Threads write the same places at nearly the same moment, each place only once, so that every race
 * that the trace put in the wrong order would show in the end.
 */
public class RacingWrites {
  static class Place { Object plain; final AtomicReference<Object> atomic = new AtomicReference<>(); }
  static class Value {}

  static final int THREADS = 2;
  static final Place[] PLACES = new Place[Integer.getInteger("places", 20_000)];
  static final Object[] ELEMENTS = new Object[PLACES.length];
  static final Object[] COPIES = new Object[PLACES.length];
  static final Map<Integer, Object> MAP = new ConcurrentHashMap<>();
  static final ConcurrentLinkedQueue<Object> QUEUE = new ConcurrentLinkedQueue<>();
  static final AtomicInteger ARRIVED = new AtomicInteger();

  static void write() {
    for (int i = 0; i < PLACES.length; i++) {
      Object[] own = {new Value()};
      Place place = PLACES[i];
      ARRIVED.incrementAndGet();
      for (int spins = 0; ARRIVED.get() < THREADS * (i + 1); spins++) if (spins > 200) Thread.yield();
      place.plain = own[0];
      ELEMENTS[i] = own[0];
      System.arraycopy(own, 0, COPIES, i, 1);
      place.atomic.set(own[0]);
      MAP.put(i % 1000, own[0]);
      QUEUE.add(own);
      if (i % 2 == 0) QUEUE.poll();
    }
  }

  static void done() {}

  public static void main(String[] args) throws InterruptedException {
    for (int i = 0; i < PLACES.length; i++) PLACES[i] = new Place();
    Thread[] threads = new Thread[THREADS];
    for (int i = 0; i < THREADS; i++) (threads[i] = new Thread(RacingWrites::write)).start();
    for (Thread thread : threads) thread.join();
    done();
  }
}
