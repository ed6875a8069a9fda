// In each of five collections, 10 new arrays of 1,016 bytes survive and 90 die.
public class Survivors {
    static final Object[] KEPT = new Object[50];

    public static void main(String[] args) {
        for (int round = 0; round < 5; round++) {
            for (int i = 0; i < 100; i++) KEPT[round * 10 + i % 10] = new byte[1000];
            System.gc();
        }
    }
}
