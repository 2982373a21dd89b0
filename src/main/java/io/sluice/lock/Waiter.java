package io.sluice.lock;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;

/** A request on this replica that may wait. The writer, timers and the request's own thread all use it. */
final class Waiter {
    static final long NO_ALARM = Long.MAX_VALUE;

    /** Random, so that it names this request among all replicas' before anything is stored. */
    final long seat = ThreadLocalRandom.current().nextLong(1, Long.MAX_VALUE);

    final Ask ask;
    final CompletableFuture<Outcome> outcome = new CompletableFuture<>();

    /** When it should next look at its keys, on the store's clock. */
    final AtomicLong alarm = new AtomicLong(NO_ALARM);

    /** The replica that its places name, or 0 while it has none. */
    volatile long replica;

    volatile boolean leaving;

    private final long arrivedNanos = System.nanoTime();
    private final Duration patience;

    Waiter(Ask ask, Duration patience) {
        this.ask = ask;
        this.patience = patience;
    }

    Duration waited() {
        return Duration.ofNanos(System.nanoTime() - arrivedNanos);
    }

    Duration timeLeft() {
        return patience.minus(waited());
    }

    /** It checks the time itself, so that a replica that was frozen grants nothing before its timers catch up. */
    boolean isWaiting() {
        return !leaving && !outcome.isDone() && timeLeft().isPositive();
    }
}
