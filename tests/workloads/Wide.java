/** Programs of other kinds than Workload's, run in the same way. Usage: Wide NAME ROUNDS [SIZE]. */
public final class Wide {
  public static void main(String[] args) throws Exception {
    int size = args.length > 2 ? Integer.parseInt(args[2]) : 100;
    for (int round = Integer.parseInt(args[1]); round > 0; round--) {
      long start = System.nanoTime();
      long checksum = run(args[0], size);
      System.err.println("round_ms " + (System.nanoTime() - start) / 1_000_000);
      System.out.println(args[0] + " " + checksum);
    }
  }

  private static long run(String name, int size) throws Exception {
    switch (name) {
      case "groovy": return Runtimes.groovy(size);
      case "scala": return Runtimes.scala(size);
      case "server": return LoadedServer.serve(size);
      case "queens": return Kernels.queens(size);
      case "trees": return Kernels.trees(size);
      case "rays": return Kernels.rays(size);
      case "matrix": return Kernels.matrix(size);
      case "sieve": return Kernels.sieve(size);
      case "strings": return Kernels.strings(size);
      case "streams": return Kernels.streams(size);
      case "maps": return Kernels.maps(size);
      default: throw new IllegalArgumentException("unknown program: " + name);
    }
  }
}
