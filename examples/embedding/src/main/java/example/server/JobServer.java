package example.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.dispatchery.client.Dispatchery;
import java.io.IOException;
import java.io.PrintStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.slf4j.MDC;

/**
 * Runs the jobs of several tenants on one cluster. {@code POST /TENANT} takes the program's argument as its body, and
 * {@code ?urgent} puts the job first. The reply's headers come once the job is submitted, and its records when it ends.
 * It asks nobody who they are, so it listens on loopback alone.
 */
public final class JobServer implements AutoCloseable {
    private static final int LONGEST_ARGUMENT = 1 << 16;

    private final ExecutorService requests = Executors.newCachedThreadPool();
    private final Dispatchery cluster;
    private final HttpServer http;

    public JobServer(Dispatchery cluster, List<Tenant> tenants) throws IOException {
        this.cluster = cluster;
        http = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        tenants.forEach(tenant -> http.createContext("/" + tenant.name(), exchange -> serve(tenant, exchange)));
        http.setExecutor(requests);
        http.start();
    }

    public URI address() {
        return URI.create("http://localhost:" + http.getAddress().getPort());
    }

    private void serve(Tenant tenant, HttpExchange exchange) throws IOException {
        try (exchange) {
            byte[] argument = exchange.getRequestBody().readNBytes(LONGEST_ARGUMENT + 1);
            if (argument.length > LONGEST_ARGUMENT) {
                exchange.sendResponseHeaders(413, -1);
                return;
            }
            String request = UUID.randomUUID().toString();
            boolean urgent = "urgent".equals(exchange.getRequestURI().getQuery());
            try (MDC.MDCCloseable scope = MDC.putCloseable("request", request)) {
                reply(exchange, request, tenant.start(cluster, new String(argument, UTF_8), urgent));
            }
        }
    }

    private static void reply(HttpExchange exchange, String request, Future<? extends List<?>> job) throws IOException {
        try {
            exchange.getResponseHeaders().add("Content-Type", "text/plain; charset=utf-8");
            exchange.getResponseHeaders().add("Request-Id", request);
            exchange.sendResponseHeaders(200, 0);
            PrintStream body = new PrintStream(exchange.getResponseBody(), true, UTF_8);
            body.flush();
            try {
                job.get().forEach(body::println);
            } catch (ExecutionException e) {
                body.println("failed: " + e.getMessage());
            }
        } catch (InterruptedException closing) {
            Thread.currentThread().interrupt();
        } finally {
            job.cancel(true);
        }
    }

    @Override
    public void close() {
        http.stop(0);
        requests.shutdownNow();
    }
}
