// Samples a busy thread in every way that Java has, and prints each frame that is not one of its own, or else "ok".
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;

public class PeekAtStacks extends Thread {
    static volatile long sink;

    static void step(int i) { sink += i; }

    @Override public synchronized void run() {
        for (int i = 0; ; i++) step(i);
    }

    static void inspect(StackTraceElement[] frames, int most) {
        if (frames.length == 0 || frames.length > most) System.out.println(frames.length + " frames");
        for (StackTraceElement frame : frames) {
            if (!frame.getClassName().equals("PeekAtStacks")) System.out.println(frame);
        }
    }

    public static void main(String[] args) {
        Thread busy = new PeekAtStacks();
        busy.setDaemon(true);
        busy.start();
        while (sink == 0) Thread.yield();
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        for (int i = 0; i < 40; i++) {
            inspect(Thread.getAllStackTraces().get(busy), 2);
            inspect(threads.getThreadInfo(busy.getId(), 1).getStackTrace(), 1);
            ThreadInfo info = threads.getThreadInfo(new long[] {busy.getId()}, true, false)[0];
            inspect(info.getStackTrace(), 2);
            if (!info.getStackTrace()[info.getLockedMonitors()[0].getLockedStackDepth()].getMethodName().equals("run")) System.out.println(info);
        }
        System.out.println("ok");
    }
}
