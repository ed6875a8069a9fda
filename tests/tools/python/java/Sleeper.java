import java.util.concurrent.locks.LockSupport;

// A thread is blocked in run and doze from before main calls work until the JVM ends.
public class Sleeper extends Thread {
    static final Object LOCK = new Object();

    @Override
    public void run() {
        doze();
    }

    static void doze() {
        synchronized (LOCK) {
            throw new AssertionError("main never lets go");
        }
    }

    static void work() {}

    public static void main(String[] args) {
        Thread sleeper = new Sleeper();
        synchronized (LOCK) {
            sleeper.start();
            while (sleeper.getState() != State.BLOCKED || !isDozing(sleeper)) {
                LockSupport.parkNanos(1_000_000);
            }
            work();
            System.exit(0);
        }
    }

    static boolean isDozing(Thread thread) {
        StackTraceElement[] stack = thread.getStackTrace();
        return stack.length > 0 && stack[0].getMethodName().equals("doze");
    }
}
