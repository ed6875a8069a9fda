// A tracer must count class initialisers that start in the middle of a basic block, whichever
// instruction sets them off, and stop the count of that block at one whose initialiser throws.
public class ClassInitialisers {
    static final StringBuilder order = new StringBuilder();

    static int note(String name) {
        order.append(order.length() == 0 ? "" : " ").append(name);
        return name.length();
    }

    static class ByGet { static int value = note("get"); }
    static class ByPut { static int value = note("put"); }
    static class ByCall { static { note("call"); } static int twice(int n) { return 2 * n; } }
    static class Parent { static { for (int i = 0; i < 3; i++) note("parent" + i); } }
    interface WithDefault { int MARK = note("interface"); default int mark() { return MARK; } }
    static class ByNew extends Parent implements WithDefault {
        static { note("new"); }
        ByNew(int unused) { }
    }
    static class ByName { static { note("name"); } }
    static class Egg { static int value = note("egg") + Hen.value; }
    static class Hen { static int value = note("hen") + Egg.value; }
    static class Broken { static int value = note("broken") / (order.length() & 0); }
    static class NeedsBroken { static int value = note("needs") + Broken.value + note("never"); }
    static class Late { static int value = note("late"); }

    static int touch(int round) {
        int sum = round + ByGet.value;
        ByPut.value = sum;
        sum += ByCall.twice(sum);
        sum += new ByNew(round > 1 ? 1 : 2).mark();
        return sum + Egg.value;
    }

    public static void main(String[] args) throws Exception {
        long sum = 0;
        for (int round = 0; round < 3; round++) {
            sum += touch(round);
            Class.forName("ClassInitialisers$ByName");
            try {
                sum += 1 + NeedsBroken.value + round;
            } catch (ExceptionInInitializerError | NoClassDefFoundError e) {
                note(e.getClass().getSimpleName());
            }
        }
        // By the last rounds the loop is compiled, and has never needed Late.
        for (int i = 0; i < 100_000; i++) sum += i < 99_990 ? 1 : Late.value;
        System.out.println(order);
        System.out.println(sum);
    }
}
