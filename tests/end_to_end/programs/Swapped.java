// Counts up to its first argument, and then calls first() for each 1 and second() for each 2 of the
// other. So "12" and "21" run the same instructions equally often, in different orders.
public class Swapped {
    static int total;

    static void first() { total += 1; }
    static void second() { total += 2; }

    public static void main(String[] args) {
        for (int i = Integer.parseInt(args[0]); i > 0; i--) total++;
        for (char digit : args[1].toCharArray()) {
            if (digit == '1') first(); else second();
        }
    }
}
