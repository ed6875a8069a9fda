// Arrays, floating point and fields. The comments list each line's bytecode, from which
// metrics_test.cc works out what the metrics must be.
public class MetricData {
    static double scale;
    static Object kept;
    static int length;

    public static void main(String[] args) {
        char[] c = new char[3];       // iconst_3 newarray astore_1
        Object[] o = new Object[2];   // iconst_2 anewarray astore_2
        double[] d = new double[100]; // bipush newarray astore_3
        for (int i = 0;               // iconst_0 istore
             i < 100;                 // iload bipush if_icmpge, 101 times
             i++) {                   // iinc goto, 100 times
            d[i] = scale + 1.0;       // aload_3 iload getstatic dconst_1 dadd dastore, 100 times
        }
        c[0] = c[1];                  // aload_1 iconst_0 aload_1 iconst_1 caload castore
        o[0] = c;                     // aload_2 iconst_0 aload_1 aastore
        kept = o;                     // aload_2 putstatic
        length = c.length;            // aload_1 arraylength putstatic
    }                                 // return
}
