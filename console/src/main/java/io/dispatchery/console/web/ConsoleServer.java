package io.dispatchery.console.web;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.dispatchery.api.DispatcheryException;
import java.io.IOException;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * The HTTP side of the console. The token is the first segment of every path. It is no cookie, because a browser would
 * send that to every other server on this machine.
 */
final class ConsoleServer {
    private static final int THREADS = 8;
    private static final int QUEUED_REQUESTS = 256;
    private static final String POLICY = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self';"
            + " connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
            + " require-trusted-types-for 'script'";

    private final HttpServer http;
    private final ThreadPoolExecutor threads;
    private final String token;
    private final Api api;
    private final AtomicBoolean closed = new AtomicBoolean();

    private ConsoleServer(HttpServer http, ThreadPoolExecutor threads, String token, Api api) {
        this.http = http;
        this.threads = threads;
        this.token = token;
        this.api = api;
    }

    static ConsoleServer start(int port, String token, Api api) {
        ThreadPoolExecutor threads = new ThreadPoolExecutor(
                THREADS, THREADS, 1, TimeUnit.MINUTES, new ArrayBlockingQueue<>(QUEUED_REQUESTS), task -> {
                    Thread thread = new Thread(task, "dispatchery-console");
                    thread.setDaemon(true);
                    return thread;
                });
        threads.allowCoreThreadTimeOut(true);
        Callable<ConsoleServer> bind = () -> {
            HttpServer http = HttpServer.create(new InetSocketAddress(loopback(), port), 0);
            ConsoleServer server = new ConsoleServer(http, threads, token, api);
            http.setExecutor(threads);
            http.createContext("/", server::handle);
            http.start();
            return server;
        };
        try {
            // The JDK's server makes a thread of its own, which is a daemon only if its maker is one.
            return threads.submit(bind).get();
        } catch (ExecutionException e) {
            threads.shutdown();
            throw new DispatcheryException(
                    "the console cannot listen on port " + port + " (" + e.getCause()
                            + "); choose another port, or 0 for any free one",
                    e);
        } catch (InterruptedException e) {
            threads.shutdown();
            Thread.currentThread().interrupt();
            throw new DispatcheryException("interrupted while the console started", e);
        }
    }

    /** That of IPv4, unless this machine has only IPv6. */
    private static InetAddress loopback() throws IOException {
        InetAddress usual = InetAddress.getByAddress(new byte[] {127, 0, 0, 1});
        return NetworkInterface.getByInetAddress(usual) != null ? usual : InetAddress.getLoopbackAddress();
    }

    URI address() {
        String host = http.getAddress().getAddress() instanceof Inet6Address ? "[::1]" : "127.0.0.1";
        return URI.create("http://" + host + ":" + http.getAddress().getPort() + "/" + token + "/");
    }

    void close() {
        if (closed.compareAndSet(false, true)) {
            http.stop(0);
            threads.shutdownNow();
            try {
                threads.awaitTermination(5, TimeUnit.SECONDS);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private void handle(HttpExchange exchange) throws IOException {
        try (exchange) {
            Reply reply = route(exchange);
            Headers headers = exchange.getResponseHeaders();
            headers.set("Content-Type", reply.contentType());
            headers.set("Content-Security-Policy", POLICY);
            headers.set("X-Content-Type-Options", "nosniff");
            headers.set("Referrer-Policy", "no-referrer");
            headers.set("Cache-Control", "no-store");
            if (exchange.getRequestMethod().equals("HEAD")) {
                exchange.sendResponseHeaders(reply.status(), -1);
                return;
            }
            exchange.sendResponseHeaders(reply.status(), 0);
            try (OutputStream out = exchange.getResponseBody()) {
                reply.body().writeTo(out);
            }
        }
    }

    private Reply route(HttpExchange exchange) {
        URI uri = exchange.getRequestURI();
        String[] parts = uri.getRawPath().split("/", 3);
        if (parts.length < 2 || !isToken(parts[1])) {
            return Reply.error(
                    HttpURLConnection.HTTP_FORBIDDEN,
                    "Open the whole address that the console printed, with its token.");
        }
        String method = exchange.getRequestMethod();
        if (!method.equals("GET") && !method.equals("HEAD")) {
            exchange.getResponseHeaders().set("Allow", "GET, HEAD");
            return Reply.error(HttpURLConnection.HTTP_BAD_METHOD, "The console is read-only.");
        }
        if (parts.length == 2) {
            exchange.getResponseHeaders().set("Location", "/" + token + "/");
            return Reply.error(HttpURLConnection.HTTP_MOVED_TEMP, "The address ends in a slash.");
        }
        return Assets.find(parts[2]).orElseGet(() -> api.answer(parts[2], uri.getRawQuery()));
    }

    private boolean isToken(String text) {
        return MessageDigest.isEqual(text.getBytes(StandardCharsets.UTF_8), token.getBytes(StandardCharsets.UTF_8));
    }
}
