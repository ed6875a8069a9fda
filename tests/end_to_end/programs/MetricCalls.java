// Three virtual call sites with known receivers and targets. The comments count instructions, from
// which metrics_test.cc works out what the metrics must be.
public class MetricCalls {
    interface Shape {
        default int sides() { return 3; } // 2
    }

    // Each constructor has 3.
    static class Triangle implements Shape {}

    static class Square implements Shape {
        @Override public int sides() { return 4; } // 2
    }

    static class Box extends Square {}

    static void threeReceivers(Shape shape) { shape.sides(); } // 4
    static void twoReceivers(Square square) { square.sides(); } // 4
    static void oneReceiver(Object object) { object.getClass(); } // 4, and the target is native

    public static void main(String[] args) {
        Triangle triangle = new Triangle(); // 4 for each of these three
        Square square = new Square();
        Box box = new Box();
        threeReceivers(triangle); // 2 for each of these ten
        threeReceivers(square);
        threeReceivers(box);
        threeReceivers(box);
        twoReceivers(square);
        twoReceivers(box);
        oneReceiver(box);
        oneReceiver(box);
        oneReceiver(box);
        oneReceiver(box);
    } // 1
}
