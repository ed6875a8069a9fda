/** Eight virtual threads take turns at one monitor until the input ends. */
public class VirtualContention {
  static final class Gate {}
  public static void main(String[] args) throws Exception {
    Gate gate = new Gate();
    Thread main = Thread.currentThread();
    Thread[] all = new Thread[8];
    for (int i = 0; i < all.length; i++) {
      Runnable work = () -> {
        while (main.isAlive()) {
          try {
            synchronized (gate) { Thread.sleep(20); }
            Thread.sleep(1);
          } catch (InterruptedException e) { return; }
        }
      };
      all[i] = Thread.ofVirtual().name("worker-" + i).start(work);
    }
    System.out.println("ready");
    System.in.read();
  }
}
