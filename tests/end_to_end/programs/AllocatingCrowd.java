// Allocates on many threads, prints "ready", and then waits for its stdin to close.
import java.io.IOException;

public class AllocatingCrowd {
    static volatile Object sink;

    public static void main(String[] args) throws IOException {
        for (int i = 0; i < 8; i++) {
            Thread thread = new Thread(() -> {
                while (true) sink = new int[4];
            });
            thread.setDaemon(true);
            thread.start();
        }
        System.out.println("ready");
        while (System.in.read() >= 0) { }
    }
}
