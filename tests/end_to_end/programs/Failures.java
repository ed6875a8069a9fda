import java.io.FileNotFoundException;
import java.io.IOException;

/** Ten steps. The fourth and the seventh throw an IOException, which is thrown again on its way. */
public class Failures {
  static void step(int number) throws IOException {
    if (number == 2) throw new IllegalStateException();
    if (number == 4 || number == 7) throw new FileNotFoundException();
  }

  static void pass(int number) throws IOException {
    try {
      step(number);
    } catch (IOException e) {
      throw e;
    }
  }

  public static void main(String[] arguments) {
    for (int number = 1; number <= 10; number++) {
      try {
        pass(number);
      } catch (IOException | IllegalStateException e) {
        System.out.println(number);
      }
    }
  }
}
