// Takes every arm of a tableswitch and of a lookupswitch many times, with negative keys too.
public class Switches {
    static int dense(int key) {
        switch (key) {
            case -2: return 5;
            case -1: return 6;
            case 0: return 7;
            case 1: return 8;
            default: return 9;
        }
    }

    static int sparse(int key) {
        switch (key) {
            case -300_000: return 1;
            case 100_000: return 2;
            case 200_000: return 3;
            default: return key < 0 ? 4 : key + 1;
        }
    }

    public static void main(String[] args) {
        int sum = 0;
        for (int i = 0; i < 700; i++) sum += dense(i % 7 - 3) + sparse((i % 11 - 4) * 100_000);
        System.out.println(sum);
    }
}
