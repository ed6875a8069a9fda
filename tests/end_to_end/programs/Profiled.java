/**
 * A program whose profiles can be worked out by hand. Its argument is the rounds of heavy().
 * For 10 rounds, "runs" gives a line's count, and "ways" those of its branches: a condition's
 * fall-through and then its jump, or a switch's default and then its cases.
 */
public class Profiled {
  interface Shape {
    int area();
  }

  static final class Square implements Shape {
    public int area() { return 4; }
  }

  static class Circle implements Shape {
    public int area() { return 3; }
  }

  static final class Disc extends Circle {}

  static final class Star implements Shape {
    public int area() {
      return 5; // runs 0
    }
  }

  static final class NeverLoaded {
    static void help() {}
  }

  static final class Late {
    static int value = 7;
  }

  // 4 bytecodes
  static int leaf(int n) {
    return n + 1; // runs 11
  }

  // 3 bytecodes
  static int light() {
    return leaf(1); // runs 1
  }

  // 6 + 9 * rounds bytecodes
  static void heavy(int rounds) {
    for (int i = 0; i < rounds; i++) { // runs 11 ways 10 1
      Object garbage = new long[leaf(1)]; // runs 10
    }
  }

  // 4 bytecodes for 0, else 7
  static int down(int n) {
    if (n == 0) { // runs 6 ways 1 5
      return 0; // runs 1
    }
    return down(n - 1); // runs 5
  }

  static int measure(Shape shape) {
    return shape.area(); // runs 5
  }

  @SuppressWarnings("fallthrough") static int classify(int n) {
    int kind = 0;
    if (n > 0 && n < 4) { // runs 6 ways 5 1 3 2
      kind = 1; // runs 3
    }
    if (n == 5) { // runs 6 ways 1 5
      kind = Late.value; // runs 1
    }
    switch (n) { // runs 6 ways 3 2 1
      case 1:
      case 2:
        kind++; // runs 2
      case 3:
        kind++; // runs 3
        break;
      default:
        kind--; // runs 3
    }
    try {
      kind /= n; // runs 6
      kind++; // runs 5
    } catch (ArithmeticException e) {
      kind = 0; // runs 1
    }
    return kind;
  }

  static void unused(boolean flag) {
    if (flag) { // runs 0 ways - -
      light(); // runs 0
    }
  }

  public static void main(String[] args) {
    light();
    heavy(Integer.parseInt(args[0]));
    down(5);
    Shape square = new Square();
    for (Shape shape : new Shape[] {square, square, new Circle(), new Disc(), square}) {
      measure(shape);
    }
    new Star();
    for (int n = 0; n < 6; n++) {
      classify(n);
    }
    if (args.length > 1) { // runs 1 ways 0 1
      unused(true);
      NeverLoaded.help();
    }
  }
}
