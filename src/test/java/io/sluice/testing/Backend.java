package io.sluice.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;

/** A real HTTP backend on loopback that keeps its own record of what it was sent, and of how much at once. */
public final class Backend implements AutoCloseable {
    static {
        System.setProperty("sun.net.httpserver.nodelay", "true");
        System.setProperty("sun.net.httpserver.maxIdleConnections", "20000");
    }

    private final HttpServer server;
    private final ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();
    private final Queue<Request> requests = new ConcurrentLinkedQueue<>();
    private final AtomicInteger open = new AtomicInteger();
    private final AtomicInteger peak = new AtomicInteger();
    private volatile Behaviour behaviour;

    /** One call as it arrived. {@code atOnce} counts the calls open at that moment, this one included. */
    public record Request(String method, String target, Headers headers, String body, int atOnce, long nanos) {
        public String header(String name) {
            return headers.getFirst(name);
        }

        public int index() {
            return Integer.parseInt(header("Sluice-Index"));
        }

        public int attempt() {
            return Integer.parseInt(header("Sluice-Attempt"));
        }
    }

    @SuppressWarnings("ArrayRecordComponent") // Responses are never compared.
    public record Response(int status, Map<String, String> headers, byte[] body) {
        public static final Response OK = json(200, "{\"ok\":true}");
        public static final Response HANG_UP = status(0);

        public static Response status(int status) {
            return new Response(status, Map.of(), new byte[0]);
        }

        public static Response json(int status, String body) {
            return new Response(status, Map.of("Content-Type", "application/json"), body.getBytes(UTF_8));
        }
    }

    /** May block: the call counts as open until it returns. */
    public interface Behaviour {
        Response answer(Request request) throws Exception;
    }

    public Backend() {
        this(_ -> Response.OK);
    }

    public Backend(Behaviour behaviour) {
        this(0, behaviour);
    }

    public Backend(int port, Behaviour behaviour) {
        this.behaviour = behaviour;
        try {
            server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), port), 4_096);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        server.setExecutor(threads);
        server.createContext("/", this::handle);
        server.start();
    }

    public void behave(Behaviour next) {
        behaviour = next;
    }

    /** The origin, with no slash at the end. */
    public String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    public List<Request> requests() {
        return List.copyOf(requests);
    }

    public int open() {
        return open.get();
    }

    /** The most calls that were ever open at once. */
    public int peak() {
        return peak.get();
    }

    private void handle(HttpExchange exchange) throws IOException {
        try (exchange) {
            Response response = answer(exchange);
            if (response.status() != 0) {
                response.headers().forEach(exchange.getResponseHeaders()::set);
                exchange.sendResponseHeaders(
                        response.status(), response.body().length == 0 ? -1 : response.body().length);
                exchange.getResponseBody().write(response.body());
            }
        }
    }

    private Response answer(HttpExchange exchange) throws IOException {
        String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
        int atOnce = open.incrementAndGet();
        try {
            peak.accumulateAndGet(atOnce, Math::max);
            Request request = new Request(
                    exchange.getRequestMethod(),
                    exchange.getRequestURI().toString(),
                    exchange.getRequestHeaders(),
                    body,
                    atOnce,
                    System.nanoTime());
            requests.add(request);
            return behaviour.answer(request);
        } catch (Exception e) {
            return Response.HANG_UP;
        } finally {
            open.decrementAndGet();
        }
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
    }
}
