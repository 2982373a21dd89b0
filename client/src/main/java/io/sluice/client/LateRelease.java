package io.sluice.client;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A release that did not get through at once. It is given up when the lease has expired anyway. */
final class LateRelease implements BackgroundCall {
    private final Transport transport;
    private final LeaseTerms terms;
    private final @Nullable Integer status;
    private final long dueAt = Durations.fromNow(Duration.ofMillis(500));
    private final long expiresAt;
    private boolean settled;

    LateRelease(Transport transport, LeaseTerms terms, @Nullable Integer status, Duration couldLast) {
        this.transport = transport;
        this.terms = terms;
        this.status = status;
        expiresAt = Durations.fromNow(couldLast);
    }

    @Override
    public long dueAt() {
        return dueAt;
    }

    /** Every renewal is more urgent. */
    @Override
    public long latestAt() {
        return dueAt + Durations.FOREVER.toNanos();
    }

    @Override
    public boolean isWanted() {
        return !settled && System.nanoTime() - expiresAt < 0;
    }

    @Override
    public Duration patience() {
        return transport.quickTimeout();
    }

    @Override
    public LeaseCall call() {
        return LeaseCall.release(terms, status);
    }

    @Override
    public boolean settle(Answer answer, long sentAt) {
        settled |= !answer.isTransient();
        return settled;
    }
}
