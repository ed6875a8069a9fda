// Runs out of heap, and keeps it full to the last word.
public class FillHeap {
    static Object[] kept;

    public static void main(String[] args) {
        try {
            while (true) kept = new Object[] {kept, new long[10_000]};
        } catch (OutOfMemoryError e) {
            while (true) kept = new Object[] {kept};
        }
    }
}
