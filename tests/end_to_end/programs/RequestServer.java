import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/**
 * Without arguments, an HTTP server on loopback that prints its port. With a port, three clients that
 * send it so many requests each. Both end with their stdin.
 */
public class RequestServer {
  static final ExecutorService BACK_END = Executors.newFixedThreadPool(2);

  // 9 + 9n bytecodes.
  static int sum(int n) {
    int sum = 0;
    for (int i = 0; i < n; i++) sum &= i;
    return sum;
  }

  static int handle() {
    CompletableFuture<Integer> stored = CompletableFuture.supplyAsync(() -> sum(20_000), BACK_END);
    return sum(10_000) + stored.join();
  }

  static void answer(HttpExchange exchange) throws IOException {
    exchange.sendResponseHeaders(204 + handle(), -1);
    exchange.close();
  }

  static void request(String port, long count) {
    for (long i = 0; i < count; i++) {
      try (InputStream in = URI.create("http://127.0.0.1:" + port).toURL().openStream()) {
        in.readAllBytes();
      } catch (IOException e) {
        e.printStackTrace();
        System.exit(1);
      }
    }
    System.out.println("sent");
  }

  public static void main(String[] arguments) throws Exception {
    if (arguments.length == 0) {
      HttpServer server =
          HttpServer.create(new InetSocketAddress(InetAddress.getByName("127.0.0.1"), 0), 0);
      server.setExecutor(Executors.newFixedThreadPool(3));
      server.createContext("/", RequestServer::answer);
      server.start();
      System.out.println(server.getAddress().getPort() + " is the port");
    } else {
      for (int i = 0; i < 3; i++) {
        new Thread(() -> request(arguments[0], Long.parseLong(arguments[1]))).start();
      }
    }
    System.in.readAllBytes();
    System.exit(0);
  }
}
