package zoo;

import java.util.List;

// A program whose calls, receivers and allocations the Python tests work out from this source.
public class Zoo {
    interface Animal {
        int legs();
    }

    static class Dog implements Animal {
        @Override public int legs() { return 4; }
    }

    static class Puppy extends Dog {}

    static class Bird extends Dog {
        @Override public int legs() { return super.legs() - 2; }
    }

    static class Keeper extends Thread {
        Keeper() { super("keeper"); }

        @Override public void run() { fib(5); } // 15 calls
    }

    // Some specs leave this class out. It then passes a call on to a method of the same name.
    static class Proxy implements Animal {
        final Animal real;

        Proxy(Animal real) { this.real = real; }

        @Override public int legs() { return real.legs(); }
    }

    static class Feeder implements java.util.function.Consumer<Object> {
        @Override public void accept(Object animal) {}
    }

    static Object kept;

    // 5 bytecodes below 2, and otherwise 13.
    static int fib(int n) {
        if (n < 2) return n;
        return fib(n - 1) + fib(n - 2);
    }

    static int count(Animal animal) { return animal.legs(); }

    static void fail() { throw new IllegalStateException(); }

    static void relay() { fail(); }

    static void stock() {
        for (int i = 0; i < 3; i++) kept = new long[10]; // 16 + 80 bytes
        kept = new int[2][4]; // 16 + 8 bytes, and two of 16 + 16
    }

    static int pick(int key) {
        switch (key) {
            case -1: return 1;
            case 0: return 2;
            case 1: return 3;
            default: return 0;
        }
    }

    static void leave() { System.exit(0); }

    public static void main(String[] args) throws InterruptedException {
        Dog dog = new Dog();
        count(dog);
        count(new Puppy());
        count(new Bird());
        count(new Proxy(dog));
        List.of(dog).forEach(new Feeder());
        try {
            relay();
        } catch (IllegalStateException expected) {
            stock();
        }
        pick(-1);
        Keeper keeper = new Keeper();
        keeper.start();
        keeper.join();
        fib(10); // 177 calls, of which 89 are below 2
        leave();
    }
}
