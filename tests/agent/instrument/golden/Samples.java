// The methods whose probes the listings beside this file show.
import jdk.internal.vm.annotation.IntrinsicCandidate;

@SuppressWarnings("serial")
class Samples extends java.util.Random {
  static int limit = 7;
  int count;

  Samples(long seed) {
    super(seed);
    count = 1;
  }

  static int straight(int a, int b) {
    return a * b + 1;
  }

  static int branches(int[] a, int i) {
    int x = a[i];
    if (x < 0) x = -x;
    return x;
  }

  static int loop(int[] a) {
    int sum = 0;
    for (int i = 0; i < a.length; i++) sum += a[i];
    return sum;
  }

  static int choice(int key) {
    switch (key) {
      case 1: return 10;
      case 2: return 20;
      case 3: return 30;
      default: return 0;
    }
  }

  static int calls(CharSequence text, int at) {
    return straight(text.charAt(at), 2);
  }

  static Object allocations(int length) {
    return length > 0 ? new int[length] : new Object();
  }

  static int handler(int a, int b) {
    try {
      return a / b;
    } catch (ArithmeticException e) {
      return 0;
    }
  }

  static int staticField(int n) {
    return n + limit;
  }

  void lockedBlock(Object lock) {
    synchronized (lock) {
      count++;
    }
  }

  synchronized void lockedMethod() {
    notifyAll();
  }

  // The test rewrites this class as one of the JDK's, on a JVM whose intrinsics stay opaque.
  @IntrinsicCandidate
  static int opaque(int n) {
    return straight(n, n);
  }

  static int opaqueCall(int n) {
    return opaque(n);
  }
}
