import java.util.Optional;

/** Code that never runs, on and between lines that do. The comments are as in Profiled. */
public class UnusedCode {
  static boolean fail() {
    throw new IllegalStateException();
  }

  static void neverCalled() {
    System.out.println(); // runs 0
  }

  // The constructor goes on here, after a method that was never called.
  int late = 1; // runs 1

  public static void main(String[] args) {
    Optional<String> some = Optional.of("x");
    some.orElseGet(() -> args.length > 0 ? "a" : "b"); // runs 1
    some.orElseGet(args.length > 0 ? null : () -> args.length > 1 ? "a" : "b"); // runs 1 ways - - 0 1
    new Runnable() {
      @Override
      public void run() {
        System.out.println(args.length > 0); // runs 0 ways - -
      }
    };
    try {
      if (fail()) { // runs 1
        neverCalled(); // runs 0
      }
    } catch (IllegalStateException e) {
      new UnusedCode(); // runs 1
    }
  }
}
