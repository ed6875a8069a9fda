import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;

/** For each line of its input, keeps ten more boxes of 100,000 bytes, collects, and says so. */
public final class Hoard {
    static final class Box {
        final byte[] bytes = new byte[100_000];
    }

    static final Box[] BOXES = new Box[500];

    private Hoard() {}

    public static void main(String[] args) throws IOException {
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in));
        System.out.println("0");
        for (int round = 0; in.readLine() != null; ) {
            for (int i = 0; i < 10; i++) BOXES[10 * round + i] = new Box();
            System.gc();
            System.out.println(++round);
        }
    }
}
