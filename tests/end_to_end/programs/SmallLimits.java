// Has the JVM load and compile a good deal, and prints how many bytes of metaspace and of code cache that took.
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

public class SmallLimits {
    public static void main(String[] args) {
        for (int round = 0; round < 30; round++) {
            IntStream.range(0, 300).mapToObj(i -> String.format("%5d-%x", i, i)).filter(text -> text.matches(".*[1-5]-.*"))
                    .collect(Collectors.groupingBy(String::length));
        }
        long metaspace = 0, code = 0;
        for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
            if (pool.getName().equals("Metaspace")) metaspace += pool.getUsage().getCommitted();
            if (pool.getName().startsWith("Code")) code += pool.getPeakUsage().getUsed();
        }
        System.out.println(metaspace + " " + code);
    }
}
