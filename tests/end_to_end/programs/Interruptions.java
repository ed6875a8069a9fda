// Its nested classes do each thing that makes the agent look at their frames or their methods.
public class Interruptions {
  static class Late {
    static final long START = System.nanoTime();
  }

  static class Base {
    Object get() {
      return this;
    }
  }

  static class Thing extends Base implements Cloneable {
    public Thing() {}

    Object copy() throws CloneNotSupportedException {
      return clone();
    }
  }

  static class Waiter extends Thread {
    @Override
    public void run() {
      synchronized (Waiter.class) {
        Work.locked();
      }
    }
  }

  static class Work {
    static int zero;

    static synchronized int locked() {
      return zero;
    }

    static void run() throws Exception {
      long sum = Late.START + new Thing().copy().hashCode() + locked();
      sum += Thing.class.getConstructor().newInstance().get().hashCode();
      try {
        sum /= zero;
      } catch (ArithmeticException e) {
        System.out.println(e.getMessage());
      }
      Thread waiter = new Waiter();
      synchronized (Waiter.class) {
        waiter.start();
        while (waiter.getState() != Thread.State.BLOCKED) {
          Thread.sleep(1);
        }
      }
      waiter.join();
    }
  }

  public static void main(String[] args) throws Exception {
    Work.run();
  }
}
