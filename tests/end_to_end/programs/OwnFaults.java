// Has every kind of fault that is not a probe's, between long runs of probes.
// Usage: OwnFaults LIBRARY [crash]
public class OwnFaults {
    int value = 1;

    static native int touchOwnPage();

    static native void crash();

    // Compiled code finds the null by a fault, as the first has come only after it was compiled.
    static int read(OwnFaults holder) {
        try {
            return holder.value;
        } catch (NullPointerException e) {
            return 0;
        }
    }

    public static void main(String[] args) {
        System.load(args[0]);
        OwnFaults holder = new OwnFaults();
        int nulls = 0, overflows = 0, own = 0;
        for (int round = 0; round < 5; round++) {
            for (int i = 1; i <= 1_000_000; i++) nulls += 1 - read(i == 1_000_000 ? null : holder);
            try {
                Deep.descend();
            } catch (StackOverflowError e) {
                overflows++;
            }
            own = touchOwnPage();
        }
        System.out.println("nulls " + nulls + " overflows " + overflows + " own " + own);
        if (args.length > 1) crash();
    }

    static class Deep {
        static void descend() { descend(); }
    }
}
