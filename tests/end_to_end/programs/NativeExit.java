// Native code ends the process, with code 9, and does not tell the JVM. Argument: the path of the native library.
public class NativeExit {
    static native void exit();

    public static void main(String[] args) {
        System.load(args[0]);
        exit();
    }
}
