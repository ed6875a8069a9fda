import java.util.Arrays;

/** Runs a workload on several threads at once. Usage: AtOnce THREADS NAME ROUNDS [SIZE]. */
public final class AtOnce {
  public static void main(String[] args) {
    String[] workload = Arrays.copyOfRange(args, 1, args.length);
    for (int i = Integer.parseInt(args[0]); i > 0; i--) {
      new Thread(() -> {
        try {
          Workload.main(workload);
        } catch (Exception e) {
          e.printStackTrace();
          System.exit(1);
        }
      }).start();
    }
  }
}
