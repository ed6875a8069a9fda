import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** The JDK's HTTP server on loopback, with eight workers, and four clients that keep it busy. */
final class LoadedServer {
  private static final int WORKERS = 8;
  private static final int CLIENTS = 4;

  private LoadedServer() {}

  static long serve(int size) throws Exception {
    // Else each answer waits for a delayed acknowledgement, and the processors idle.
    System.setProperty("sun.net.httpserver.nodelay", "true");
    ExecutorService workers = Executors.newFixedThreadPool(WORKERS);
    ExecutorService clients = Executors.newFixedThreadPool(CLIENTS);
    HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    try {
      server.createContext("/orders", LoadedServer::answer);
      server.setExecutor(workers);
      server.start();
      List<Callable<Long>> loads = new ArrayList<>();
      for (int i = 0; i < CLIENTS; i++) loads.add(() -> ask(server.getAddress(), size * 6));
      long checksum = 0;
      for (Future<Long> load : clients.invokeAll(loads)) checksum += load.get();
      return checksum;
    } finally {
      server.stop(0);
      workers.shutdown();
      clients.shutdown();
    }
  }

  private static void answer(HttpExchange exchange) throws IOException {
    int customer = Integer.parseInt(exchange.getRequestURI().getQuery().split("=")[1]);
    StringBuilder json = new StringBuilder("[");
    for (int order = 0; order < 20; order++) {
      json.append(String.format("{\"id\":%d,\"cents\":%d},", customer * 20 + order, customer * order % 997));
    }
    byte[] body = json.append("{}]").toString().getBytes(StandardCharsets.UTF_8);
    exchange.sendResponseHeaders(200, body.length);
    try (OutputStream out = exchange.getResponseBody()) {
      out.write(body);
    }
  }

  private static long ask(InetSocketAddress server, int requests) throws Exception {
    long checksum = 0;
    for (int i = 0; i < requests; i++) {
      URI uri = new URI("http", null, server.getAddress().getHostAddress(), server.getPort(), "/orders",
          "customer=" + i, null);
      try (InputStream in = uri.toURL().openConnection(Proxy.NO_PROXY).getInputStream()) {
        checksum += Arrays.hashCode(in.readAllBytes());
      }
    }
    return checksum;
  }
}
