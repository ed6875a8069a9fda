// Makes 40 arrays of 1,016 bytes and one of 56. The small one and 10 others outlive a collection.
public class MetricLifetimes {
    static final Object[] KEPT = new Object[10];

    public static void main(String[] args) {
        for (int i = 0; i < 40; i++) KEPT[i % 10] = new byte[1000];
        System.gc();
    }
}
