/** Drops 20 MB, and collects twice. */
public final class Litter {
    static byte[] litter = new byte[20 << 20];

    private Litter() {}

    public static void main(String[] args) {
        litter = null;
        System.gc();
        System.gc();
    }
}
