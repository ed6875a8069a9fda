// A tracer must show calls to native methods, the calls that they make back, an exception that passes
// through one, and a thread attached through JNI. Argument: the path of the native library.
public class NativeCalls {
    static int callbacks;

    /** Calls callBack(0) to callBack(times - 1), and stops at an exception. */
    static native void repeat(int times);
    /** Does the same on a new native thread named "attached", and waits for it. */
    static native void repeatOnAttachedThread(int times);
    /** Gives the sum of its arguments, more than fit in registers. */
    synchronized native double add(boolean z, byte b, char c, short s, int i, long j, float f, double d, int[] a, byte last);
    static native byte negate(byte b);

    static void callBack(int n) {
        callbacks++;
        if (n == 50) throw new IllegalStateException();
        if (n == 7) repeat(3);
    }

    public static void main(String[] args) {
        System.load(args[0]);
        repeat(10);
        try { repeat(100); } catch (IllegalStateException e) { System.out.println("thrown through"); }
        repeatOnAttachedThread(20);
        System.out.println("callbacks " + callbacks);
        int wrong = 0;
        NativeCalls calls = new NativeCalls();
        for (int i = 0; i < 20_000; i++) {
            double sum = calls.add(true, (byte) -2, '\uffff', (short) -4, i, 1L << 40, 0.5f, 0.25, new int[3], (byte) -1);
            if (sum != 1 - 2 + 65535 - 4 + i + (1L << 40) + 0.75 + 3 - 1 || negate((byte) 5) != -5) wrong++;
        }
        System.out.println("wrong " + wrong);
    }
}
