// Runs one lxor more often than 32 bits can count.
public class LongCount {
    static long result;

    public static void main(String[] args) {
        long bits = 0;
        for (long i = 0; i < (1L << 32) + 5; i++) bits ^= i;
        result = bits;
    }
}
