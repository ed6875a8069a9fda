// Branches, recursion and exceptions. The comments list the bytecode that runs, from which
// metrics_test.cc works out what the metrics must be. T is a branch taken, and N one that is not.
public class MetricControl {
    static void fail() {
        throw new IllegalStateException();    // new dup invokespecial athrow
    }

    static void down(int n) {
        if (n == 0)                           // iload_0 ifne: TTTN
            fail();                           // invokestatic
        down(n - 1);                          // iload_0 iconst_1 isub invokestatic, 3 times
    }

    public static void main(String[] args) {
        int sum = 0;                          // iconst_0 istore_1
        for (int i = 0;                       // iconst_0 istore_2
             i < 9;                           // iload_2 bipush if_icmpge: NNNNNNNNNT
             i++) {                           // iinc goto, 9 times
            if (i % 3 == 0                    // iload_2 iconst_3 irem ifeq: TNNTNNTNN
                || i > 6)                     // iload_2 bipush if_icmple: TTTTNN
                sum++;                        // iinc, 5 times
        }
        try {
            down(3);                          // iconst_3 invokestatic
        } catch (IllegalStateException e) {   // astore_2
            try {
                sum /= args.length;           // iload_1 aload_0 arraylength idiv
            } catch (ArithmeticException f) { // astore_3
                Runnable r = Thread::yield;   // invokedynamic astore
            }
        }
    }                                         // return
}
