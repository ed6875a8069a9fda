// A tracer must show calls to native methods, the calls that they make back, an exception that passes
// through one, and a thread attached through JNI. Argument: the path of the native library.
public class NativeCalls {
    static int callbacks;

    /** Calls callBack(0) to callBack(times - 1), and stops at an exception. */
    static native void repeat(int times);
    /** Does the same on a new native thread named "attached", and waits for it. */
    static native void repeatOnAttachedThread(int times);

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
    }
}
