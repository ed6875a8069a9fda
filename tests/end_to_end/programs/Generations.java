import java.lang.ref.WeakReference;

// Three batches of 1,000 objects outlive a collection. The first dies next, the second after a new
// thread's id has been looked up, and the third never. A Mark is made after each death.
public class Generations {
  static class First {}

  static class Second {}

  static class Third {}

  static class Mark {}

  static final Object[][] BATCHES = new Object[3][1000];

  static void drop(int batch) {
    WeakReference<Object> witness = new WeakReference<>(BATCHES[batch][0]);
    BATCHES[batch] = null;
    do {
      System.gc();
    } while (witness.get() != null);
    BATCHES[batch] = new Object[] {new Mark()};
  }

  public static void main(String[] args) throws InterruptedException {
    for (int i = 0; i < 1000; i++) {
      BATCHES[0][i] = new First();
      BATCHES[1][i] = new Second();
      BATCHES[2][i] = new Third();
    }
    System.gc();
    drop(0);
    Thread thread = new Thread();
    thread.start();
    thread.join();
    drop(1);
  }
}
