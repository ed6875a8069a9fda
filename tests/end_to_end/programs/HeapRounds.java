// Prints "ready", and runs until its stdin closes. With an argument it meanwhile goes round: it
// allocates that many kilobytes, asks for a collection, and adds a byte to the file "rounds".
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;

public class HeapRounds {
  static final byte[] KEPT = new byte[3 << 20];
  static volatile Object sink;

  static void goRound(int kilobytes, OutputStream rounds) {
    try {
      while (true) {
        for (int i = 0; i < kilobytes; i++) {
          sink = new byte[1024];
        }
        System.gc();
        rounds.write('.');
        Thread.sleep(10);
      }
    } catch (IOException | InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  public static void main(String[] args) throws IOException {
    OutputStream rounds = new FileOutputStream("rounds");
    if (args.length > 0) {
      Thread thread = new Thread() {
        @Override public void run() { goRound(Integer.parseInt(args[0]), rounds); }
      };
      thread.setDaemon(true);
      thread.start();
    }
    System.out.println("ready");
    while (System.in.read() >= 0) { }
  }
}
