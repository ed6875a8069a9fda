import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import javax.management.ObjectName;

/** Prints the JVM's own class histogram, and has it write an HPROF file to the argument. */
public final class Layouts {
    static class Pair { int a, b; }
    static class Root { byte a; }
    static class Middle extends Root { byte b; }
    static class Leaf extends Middle { long c; Object d; byte e; }
    static class Wide { long a; }
    static class Wider extends Wide { int b; }
    static class GapForReference { double a; Object b; }
    static class GapForSmall { long a; short b; byte c; Object d; }
    // HotSpot gives these two fields or padding that no dump lists.
    static class Loader extends ClassLoader { long a; }
    static class Worker extends Thread { long a; }

    static final Object[] KEPT = new Object[100];

    private Layouts() {}

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < KEPT.length; i++) {
            KEPT[i] = new Object[] {new Pair(), new Middle(), new Leaf(), new Wider(), new GapForReference(),
                new GapForSmall(), new Loader(), new Worker(), new Leaf[i % 7]};
        }
        System.out.print(ManagementFactory.getPlatformMBeanServer().invoke(
                new ObjectName("com.sun.management:type=DiagnosticCommand"), "gcClassHistogram",
                new Object[] {null}, new String[] {String[].class.getName()}));
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap(args[0], true);
    }
}
