// Calls down as often as its argument says, each call inside the last.
public class DeepRecursion {
    static void down(int calls) {
        if (calls > 1) down(calls - 1);
    }

    public static void main(String[] args) {
        down(Integer.parseInt(args[0]));
    }
}
