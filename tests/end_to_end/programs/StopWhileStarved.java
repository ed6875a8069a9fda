import java.nio.file.Files;
import java.nio.file.Paths;

// Stops a thread that has had no processor for a while, and counts the straight code after its
// calls. Thread.stop works up to JDK 19.
public class StopWhileStarved {
    static volatile String victimId;
    static volatile boolean stopped;
    int afterCalls;

    void down(int depth) {
        if (depth == 0) return;
        down(depth - 1);
        // A slow remainder, so that most of the time goes by here.
        afterCalls += 1 + (int) (1e300 * depth % 1);
    }

    static String threadId() throws Exception {
        return Files.readSymbolicLink(Paths.get("/proc/thread-self")).getFileName().toString();
    }

    static void run(String... command) throws Exception {
        Process process = new ProcessBuilder(command).redirectOutput(ProcessBuilder.Redirect.DISCARD).start();
        if (process.waitFor() != 0) throw new IllegalStateException(command[0] + " failed");
    }

    void work() {
        try {
            victimId = threadId();
            while (true) down(100);
        } catch (ThreadDeath death) {
            return;
        } catch (Exception failure) {
            throw new IllegalStateException(failure);
        }
    }

    @SuppressWarnings({"deprecation", "removal"})
    void stopOne(String processor) throws Exception {
        victimId = null;
        Thread victim = new Thread(this::work);
        victim.start();
        while (victimId == null) Thread.sleep(1);
        // A thread of the idle class gets about one turn a second beside a busy process.
        Process busy = new ProcessBuilder("taskset", "-c", processor, "timeout", "20", "yes")
                .redirectOutput(ProcessBuilder.Redirect.DISCARD).start();
        try {
            run("taskset", "-cp", processor, victimId);
            run("chrt", "--idle", "-p", "0", victimId);
            Thread.sleep(250);
            victim.stop();
        } finally {
            busy.destroy();
        }
        victim.join();
    }

    public static void main(String[] args) throws Exception {
        StopWhileStarved counter = new StopWhileStarved();
        for (int round = 0; round < Integer.parseInt(args[1]); round++) counter.stopOne(args[0]);
        System.out.println(counter.afterCalls);
    }
}
