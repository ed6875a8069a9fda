// Catches overflows inside a recursion whose frames follow no pattern, and counts what it runs.
public class AfterOverflow {
    static int entered, caught, left;

    static long plain(int seed) {
        entered++;
        return next(seed * 31 ^ seed >>> 7) + 1;
    }

    static long catching(int seed) {
        long below;
        try {
            below = plain(seed);
        } catch (StackOverflowError e) {
            caught++;
            return 0;
        }
        return below;
    }

    static long finishing(int seed) {
        try {
            return plain(seed);
        } finally {
            left++;
        }
    }

    static long next(int seed) {
        if (seed % 5 == 0) return catching(seed ^ 91);
        return seed % 7 == 0 ? finishing(seed) : plain(seed);
    }

    public static void main(String[] args) {
        long returned = 0;
        for (int round = 1; round <= 150; round++) returned += catching(round * 7919);
        System.out.println(entered + " " + returned + " " + caught + " " + left);
    }
}
