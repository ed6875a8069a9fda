// A tracer must pair every constructor entry with an exit when it throws before, inside or after super(),
// and must record the allocation even though the constructor never finishes.
public class ThrowingConstructors {
    static int baseEntries, leafEntries, outerEntries;
    static Base leaked;

    static int check(int stage, int here) {
        if (stage == here) throw new IllegalArgumentException("stage " + here);
        return stage;
    }

    static class Base {
        Base(int stage) { baseEntries++; leaked = this; check(stage, 3); hook(stage); }
        void hook(int stage) { }
    }

    static class Leaf extends Base {
        static int current;
        final int field = check(current, 5);

        Leaf(int stage) { this(check(stage, 1), outerEntries++); check(stage, 7); }
        Leaf(int stage, int unused) { super(check(stage, 2 + 0 * leafEntries++)); check(stage, 6); }
        @Override void hook(int stage) { check(stage, 4); }
    }

    @SuppressWarnings("serial") static class FailsInJdk extends java.util.ArrayList<String> {
        FailsInJdk(int capacity) { super(capacity); }
    }

    static class DividesEarly extends Base {
        DividesEarly(int divisor) { super(100 / divisor); }
    }

    class Inner extends Base {  // stores this$0 before super()
        Inner(int stage) { super(stage); }
        @Override void hook(int stage) { check(stage, tag); }
    }

    final int tag = 4;
    int asked;

    Base capturing(int stage) {  // stores captured values before super()
        return new Inner(stage) { @Override void hook(int s) { asked += stage; super.hook(s); } };
    }

    public static void main(String[] args) throws Exception {
        int made = 0;
        for (int stage = 0; stage <= 8; stage++) {
            int failed = 0;
            leaked = null;
            Leaf.current = stage;
            for (int i = 0; i < 2000; i++) {
                try { new Leaf(check(stage, 0)); made++; } catch (IllegalArgumentException e) { failed++; }
            }
            System.out.println("stage " + stage + " failed " + failed + " leaked " + (leaked != null));
        }
        System.out.println("Leaf: new ran 18000, finished " + made + ", reached this() " + outerEntries
                + ", entered Leaf(int,int) " + leafEntries + ", entered Base " + baseEntries);
        try { new FailsInJdk(-1); } catch (IllegalArgumentException e) { System.out.println(e.getMessage()); }
        try { new DividesEarly(0); } catch (ArithmeticException e) { System.out.println(e.getMessage()); }
        try { new ThrowingConstructors().capturing(4); } catch (IllegalArgumentException e) { System.out.println(e.getMessage()); }
        try {
            Leaf.class.getDeclaredConstructor(int.class).newInstance(3);
        } catch (java.lang.reflect.InvocationTargetException e) {
            System.out.println("reflective " + e.getCause().getMessage());
        }
    }
}
