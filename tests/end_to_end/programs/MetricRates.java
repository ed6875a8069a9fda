// Runs 7 getfields, 14 putfields, 21 aaloads and 28 aastores. It makes one object of 16 bytes, and
// arrays of 24, 32, 40 and so on up to 88.
public class MetricRates {
    int field;

    public static void main(String[] args) {
        MetricRates rates = new MetricRates();
        Object[] a = null;
        for (int length = 2; length <= 18; length += 2) a = new Object[length];
        for (int i = 0; i < 7; i++) {
            rates.field = 0;
            rates.field++;
            a[0] = a[1];
            a[1] = a[2];
            a[2] = a[3];
            a[3] = null;
        }
    }
}
