// Uses versions of Protocol Buffers and zstd other than the agent's, through JNI.
public class OtherLibraries {
  static native String versions();

  static native long roundTrip(long number);

  public static void main(String[] args) {
    System.loadLibrary("other");
    int intact = 0;
    for (long i = 0; i < 1000; i++) intact += roundTrip(i << 20) == i << 20 ? 1 : 0;
    System.out.println(versions() + ": " + intact + " round trips");
  }
}
