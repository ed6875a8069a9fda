// Three phases after the JVM's start-up. The argument divides the length of the first.
public class Shop {
    interface Shape { int area(); }
    static final class Square implements Shape { public int area() { return 4; } }
    static final class Circle implements Shape { public int area() { return 3; } }
    static final class Triangle implements Shape { public int area() { return 2; } }

    static final class Item {
        final int value;

        Item(int value) { this.value = value; }
    }

    static Object sink;
    static long total;

    static int parseOne(int i) { return i * 31 + 7; }

    static void parse(int lines) {
        for (int i = 0; i < lines; i++) total += parseOne(i);
    }

    static int measure(Shape shape) { return shape.area(); }

    static void compute() {
        Shape[] shapes = {
            new Square(), new Square(), new Square(), new Circle(), new Circle(), new Triangle()};
        for (int i = 0; i < 240_000; i++) total += measure(shapes[i % 6]);
    }

    static Item make(int i) { return new Item(i); }

    static int checksum(int n) {
        int sum = 0;
        for (int j = 0; j < 2; j++) sum += n ^ j;
        return sum;
    }

    static void emit() {
        for (int i = 0; i < 100_000; i++) {
            sink = make(i);
            total += checksum(i);
        }
    }

    public static void main(String[] args) {
        parse(300_000 / Integer.parseInt(args[0]));
        compute();
        emit();
        System.out.println(total);
    }
}
