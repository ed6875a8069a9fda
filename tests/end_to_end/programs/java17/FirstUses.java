import java.math.BigDecimal;
import java.security.MessageDigest;
import java.text.Collator;
import java.text.SimpleDateFormat;
import java.time.Instant;
import java.time.Month;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Date;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** Calls each method use... 200 times, with the same work. The JDK has more to do the first time. */
public class FirstUses {
    record Pair(int number, String name) {}

    static final List<String> NAMES = List.of("tea rice salt".split(" "));

    static Object useSharedKeys() {
        return new HashSet<>(NAMES).contains("tea") && new HashSet<>(List.of(Month.MAY)).isEmpty();
    }

    static Object useRecords() {
        return new Pair(1, "a").equals(new Pair(1, "a")) + " " + new Pair(2, "b").hashCode();
    }

    static Object useStreams() {
        return Stream.of("a", "bb").map(String::length).sorted().toList();
    }

    static Object useFormats() {
        return String.format("%,d %.2f", 1234567, 2.5) + new SimpleDateFormat("EEE").format(new Date(0));
    }

    static Object useTimes() {
        return DateTimeFormatter.ofPattern("d MMM HH", Locale.US)
                .format(Instant.ofEpochSecond(1_700_000_000).atZone(ZoneId.of("Europe/Paris")));
    }

    static Object useDecimals() {
        return new BigDecimal("1.5").setScale(60).toPlainString();
    }

    static Object useProviders() throws Exception {
        return Collator.getInstance(Locale.US).compare("a", "B")
                + MessageDigest.getInstance("SHA-256").getDigestLength();
    }

    static Object useReflection() throws Exception {
        return String.class.getMethod("length").invoke("abc");
    }

    static Object useResources() {
        return FirstUses.class.getResource("FirstUses.class");
    }

    public static void main(String[] arguments) throws Exception {
        for (int round = 0; round < 200; round++) {
            useSharedKeys();
            useRecords();
            useStreams();
            useFormats();
            useTimes();
            useDecimals();
            useProviders();
            useReflection();
            useResources();
        }
    }
}
