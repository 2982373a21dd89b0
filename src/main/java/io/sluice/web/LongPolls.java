package io.sluice.web;

import io.sluice.common.Problem;
import io.sluice.common.Require;
import io.sluice.web.tomcat.ConnectionLimit;
import io.sluice.web.tomcat.ParkedConnection;
import io.sluice.web.tomcat.ParkingProtocol;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.context.SmartLifecycle;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.stereotype.Component;
import tools.jackson.databind.json.JsonMapper;

/** Parks a request until something happens, its time is up, its client leaves or Sluice stops. */
@Component
public final class LongPolls implements SmartLifecycle {
    public static final Duration LONGEST = Duration.ofMinutes(5);

    private static final Duration TIME_TO_ANSWER = Duration.ofSeconds(10);

    private final JsonMapper json;
    private final Problems problems;
    private final int capacity;
    private final Semaphore freePlaces;
    private final Set<CompletableFuture<WakeReason>> parked = ConcurrentHashMap.newKeySet();
    private volatile boolean stopping;

    public enum WakeReason {
        HAPPENED,
        /** The time is up, or the request could not wait because too many are parked already. */
        TIMED_OUT,
        CLIENT_LEFT,
        STOPPING
    }

    LongPolls(JsonMapper json, Problems problems, ConnectionLimit connections) {
        this.json = json;
        this.problems = problems;
        capacity = connections.parked();
        freePlaces = new Semaphore(capacity);
    }

    /** Reads a request's {@code wait}, which is zero if it has none. */
    public static Duration checkWait(@Nullable Duration wait) {
        return wait == null ? Duration.ZERO : Require.between("wait", wait, Duration.ZERO, LONGEST);
    }

    /**
     * Parks this thread's request, whose body must have been read. The controller, declared to return {@code Object},
     * returns what this returns.
     *
     * @param answer called exactly once, on a virtual thread; it may block, and may throw a {@link Problem}. Its body is
     *     sent as JSON. It must not use the request, which by then has ended.
     */
    @SuppressWarnings("UndefinedEquals") // Futures are meant to be compared by identity.
    public Object park(CompletableFuture<?> event, Duration timeout, Function<WakeReason, ResponseEntity<?>> answer) {
        if (event.isDone() || stopping || !freePlaces.tryAcquire()) {
            return answer.apply(
                    event.isDone() ? WakeReason.HAPPENED : stopping ? WakeReason.STOPPING : WakeReason.TIMED_OUT);
        }
        CompletableFuture<WakeReason> wake = new CompletableFuture<WakeReason>()
                .completeOnTimeout(WakeReason.TIMED_OUT, timeout.toNanos(), TimeUnit.NANOSECONDS);
        var _ = event.whenComplete((_, _) -> wake.complete(WakeReason.HAPPENED));
        parked.add(wake);
        if (stopping) {
            wake.complete(WakeReason.STOPPING);
        }
        ParkedConnection connection = ParkingProtocol.parkCurrent(() -> wake.complete(WakeReason.CLIENT_LEFT));
        var _ = wake.thenAcceptAsync(
                how -> {
                    try {
                        send(connection, connection.isClientThere() ? how : WakeReason.CLIENT_LEFT, answer);
                    } finally {
                        parked.remove(wake);
                        freePlaces.release();
                    }
                },
                Thread::startVirtualThread);
        return ResponseEntity.ok().build();
    }

    private void send(ParkedConnection connection, WakeReason wake, Function<WakeReason, ResponseEntity<?>> answer) {
        HttpHeaders headers = new HttpHeaders();
        HttpStatus status;
        byte[] body;
        try {
            ResponseEntity<?> entity = answer.apply(wake);
            status = HttpStatus.valueOf(entity.getStatusCode().value());
            body = entity.hasBody() ? json.writeValueAsBytes(entity.getBody()) : new byte[0];
            headers.putAll(entity.getHeaders());
            headers.setContentType(MediaType.APPLICATION_JSON);
        } catch (RuntimeException e) {
            Problem problem = Problems.explain(e);
            status = HttpStatus.valueOf(problem.status());
            body = problems.render(problem, headers::set);
        }
        connection.answer(status, headers, body);
    }

    @Override
    public void start() {
        stopping = false;
    }

    /**
     * Answers every parked request. This runs in the first phase of a shutdown, while Tomcat and the store still work.
     */
    @Override
    public void stop() {
        stopping = true;
        parked.forEach(wake -> wake.complete(WakeReason.STOPPING));
        try {
            if (freePlaces.tryAcquire(capacity, TIME_TO_ANSWER.toMillis(), TimeUnit.MILLISECONDS)) {
                freePlaces.release(capacity);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public boolean isRunning() {
        return !stopping;
    }
}
