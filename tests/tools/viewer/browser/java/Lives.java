/** Each int[] lives for 3,000 bytes, the last 2,000 after its use. Each byte[] dies at once. */
public class Lives {
  static int[] kept;

  static void spend(int thousands) {
    for (int i = 0; i < thousands; i++) new byte[984].getClass();
  }

  public static void main(String[] args) {
    for (int i = 0; i < 100; i++) {
      kept = new int[2];
      spend(1);
      kept[0]++;
      spend(2);
      kept = null;
    }
  }
}
