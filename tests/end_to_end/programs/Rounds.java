// Five rounds, in which round N calls onMain N * SIZE times, and onWorker 3 * N * SIZE times on
// another thread. Arguments: SIZE, and "wait" to go quiet after them until stdin closes. Exits with 7.
public class Rounds {
    static int seed = 1;
    static Object kept;

    static final class Item {}

    static void onMain() {
        kept = new Item();
    }

    // Branches unpredictably, so that the trace does not compress to nothing.
    static void onWorker() {
        seed = seed * 1103515245 + 12345;
        if (seed < 0) seed ^= 5;
    }

    static void round(int calls, Thread worker) throws InterruptedException {
        worker.start();
        for (int i = 0; i < calls; i++) onMain();
        worker.join();
    }

    public static void main(String[] args) throws Exception {
        for (int round = 1; round <= 5; round++) {
            int calls = round * Integer.parseInt(args[0]);
            round(calls, new Thread() {
                @Override
                public void run() {
                    for (int i = 0; i < 3 * calls; i++) onWorker();
                }
            });
        }
        System.out.println("done");
        if (args.length > 1) System.in.read();
        System.exit(7);
    }
}
