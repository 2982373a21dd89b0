package io.sluice.client;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpTimeoutException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** Sends requests. They all go to one replica until it fails, and then to the next. Replicas go by their number. */
final class Transport implements AutoCloseable {
    /** A frozen replica looks like a long poll that is still waiting, so this bounds how long it goes unnoticed. */
    private static final Duration LONGEST_POLL = Duration.ofSeconds(20);

    /** For timeouts and the loss of leases. Nothing on it may block, or call the application's code. */
    final ScheduledExecutorService timer = Threads.timer("sluice-timer");

    final Duration timeout;
    final Duration retryFor;

    private final List<Replica> replicas = new ArrayList<>();
    private final @Nullable Supplier<String> token;
    private final AtomicInteger preferred = new AtomicInteger();
    private final Set<Exchange> underWay = ConcurrentHashMap.newKeySet();
    private volatile boolean closed;

    Transport(
            List<URI> urls,
            @Nullable Supplier<String> token,
            @Nullable SSLContext tls,
            Duration timeout,
            Duration retryFor) {
        this.token = token;
        this.timeout = timeout;
        this.retryFor = retryFor;
        for (URI url : urls) {
            // Below the timeout of any try, so that a replica which takes no connection leaves no doubt.
            replicas.add(Replica.at(url, tls, timeout.dividedBy(urls.size() == 1 ? 3 : 6)));
        }
    }

    void warmUp() {
        replicas.get(preferred()).requests().http();
        Json.of(List.of(LeaseTerms.newLease(), timeout));
    }

    /** Returns the body of a success. Tries as often as is safe, and otherwise throws. */
    Json send(Request request) {
        return answer(request).json();
    }

    Answer answer(Request request) {
        return new Tries(this, request.effect, request.idempotencyKey, retryFor).send(() -> request);
    }

    /** Sends a GET with as much of the time until then as one long poll may take. */
    Json poll(Supplier<Request> request, long until, Duration retryFor) {
        Supplier<Request> timed = () -> {
            Duration wait = Durations.min(Durations.until(until), LONGEST_POLL);
            return request.get().query("wait", wait).mayTake(wait);
        };
        return new Tries(this, Request.Effect.HARMLESS, null, retryFor)
                .send(timed)
                .json();
    }

    /** The entries of a list, which fetches each page when it is reached. */
    <T> Stream<T> list(Supplier<Request> request, String member, Function<Json, T> reader) {
        return StreamSupport.stream(new Pages(this, request, member), false).map(reader);
    }

    /** One try. It calls the token's supplier, which may block. */
    CompletableFuture<Answer> start(int number, Request request, Duration timeout) {
        return start(number, request, token(), timeout);
    }

    /** Calls the token's supplier, which may block. */
    @Nullable
    String token() {
        return token == null ? null : checked(token.get());
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    CompletableFuture<Answer> start(int number, Request request, @Nullable String token, Duration timeout) {
        Replica replica = replicas.get(number);
        HttpRequest.Builder builder = HttpRequest.newBuilder(replica.resolve(request.target));
        request.headers.forEach(builder::header);
        if (token != null) {
            builder.header("Authorization", "Bearer " + token);
        }
        HttpClient http = replica.clientFor(request);
        Exchange exchange = new Exchange(replica.url(), request, timer, timeout.plus(request.extraTime));
        exchange.start(http, builder);
        underWay.add(exchange);
        exchange.answer.whenComplete((answer, cancelled) -> underWay.remove(exchange));
        if (closed) {
            exchange.onError(closed());
        }
        return exchange.answer;
    }

    /** The JDK's own complaint would quote the token. */
    static String checked(String token) {
        String bare = token.strip();
        for (int i = 0; i < bare.length(); i++) {
            if (bare.charAt(i) < ' ' || bare.charAt(i) > '~') {
                throw new IllegalArgumentException("The token must be printable ASCII.");
            }
        }
        return bare;
    }

    /** An answer for a replica that is given up on. */
    Answer silence(int replica) {
        return Answer.none(url(replica), new HttpTimeoutException("it seems to be frozen"));
    }

    URI url(int replica) {
        return replicas.get(replica).url();
    }

    int replicas() {
        return replicas.size();
    }

    int preferred() {
        return preferred.get();
    }

    /** Turns away from a replica that has failed, and returns the next. */
    int moveOn(int failed) {
        int next = (failed + 1) % replicas.size();
        preferred.compareAndSet(failed, next);
        return next;
    }

    /** How long a replica may stay silent when there are others that have not been tried. */
    Duration quickTimeout() {
        return timeout.dividedBy(5);
    }

    boolean isClosed() {
        return closed;
    }

    static IllegalStateException closed() {
        return new IllegalStateException("The Sluice client is closed.");
    }

    @Override
    public void close() {
        closed = true;
        for (Exchange exchange : underWay) {
            exchange.onError(closed());
        }
        for (Replica replica : replicas) {
            replica.close();
        }
        timer.shutdownNow();
    }
}
