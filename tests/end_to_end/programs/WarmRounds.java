import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;

// Rounds that get hot before a window opens, with threads that wait in every way when it does.
public class WarmRounds {
    static final Object MONITOR = new Object();
    static final Object HELD = new Object();
    static final BlockingQueue<Integer> JOBS = new ArrayBlockingQueue<>(1);
    static final BlockingQueue<Integer> RESULTS = new ArrayBlockingQueue<>(1);
    static boolean released;
    static volatile boolean done;
    static volatile int spun;
    static volatile int served;

    static int leaf(int n) { return n % 3 == 0 ? n : n + 1; }

    static int work(int calls) {
        int sum = 0;
        for (int i = 0; i < calls; i++) sum += leaf(i) + new int[i & 1].length;
        return sum;
    }

    static void woken() {}

    static void serve() throws InterruptedException {
        while (true) {
            RESULTS.put(work(JOBS.take()));
            served++;
        }
    }

    static void waits() throws InterruptedException {
        synchronized (MONITOR) {
            while (!released) MONITOR.wait();
        }
        woken();
    }

    static void blocks() {
        synchronized (HELD) { woken(); }
    }

    // The call is reached in two ways.
    static void sleeps(boolean longer) {
        try {
            Thread.sleep(longer ? 2_000_000 : 1_000_000);
        } catch (InterruptedException e) {
            woken();
        }
    }

    static void idles() throws InterruptedException { Thread.sleep(1_000_000); }

    static int spin(int depth) { return depth == 0 ? new int[1].length : 1 + spin(depth - 1); }

    static void spins() {
        while (!done) {
            spun = spin(5);
            Thread.yield();
        }
    }

    interface Body { void run() throws InterruptedException; }

    static Thread start(String name, Body body) {
        Thread thread = new Thread(() -> {
            try {
                body.run();
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
        }, name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    static int round(int calls, Runnable first) throws InterruptedException {
        first.run();
        JOBS.put(2 * calls);
        return work(calls) + RESULTS.take();
    }

    static void release(Thread waiter, Thread sleeper) {
        synchronized (MONITOR) {
            released = true;
            MONITOR.notifyAll();
        }
        sleeper.interrupt();
        join(waiter);
        join(sleeper);
    }

    static void join(Thread thread) {
        try {
            thread.join();
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    // Round 50 is called by a class initialiser, in the middle of a path of main.
    static class Fiftieth {
        static int sum;
        static {
            try {
                sum = round(1000, () -> release(waiter, sleeper));
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
        }
    }

    static Thread waiter;
    static Thread sleeper;

    public static void main(String[] args) throws InterruptedException {
        Thread server = start("server", WarmRounds::serve);
        start("idler", WarmRounds::idles);
        Thread spinner = start("spinner", WarmRounds::spins);
        waiter = start("waiter", WarmRounds::waits);
        sleeper = start("sleeper", () -> sleeps(args.length > 1));
        int sum = 0;
        Thread blocked;
        synchronized (HELD) {
            blocked = start("blocked", WarmRounds::blocks);
            while (blocked.getState() != Thread.State.BLOCKED
                    || waiter.getState() != Thread.State.WAITING
                    || sleeper.getState() != Thread.State.TIMED_WAITING) {
                Thread.yield();
            }
            for (int i = 1; i < 50; i++) sum += round(20_000, () -> {});
            // Else the end of the server's last job could fall into the window.
            while (served < 49 || server.getState() != Thread.State.WAITING) Thread.yield();
            // Lets a timed window open.
            if (args.length > 0) Thread.sleep(Long.parseLong(args[0]));
            sum += Fiftieth.sum;
        }
        join(blocked);
        done = true;
        join(spinner);
        for (int i = 51; i <= 60; i++) {
            sum += round(100, () -> {});
            Thread.sleep(30);
        }
        System.out.println(sum);
    }
}
