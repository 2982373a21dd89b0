package io.sluice.lock;

import java.time.Duration;

/** Spaces a repeated read by how many keys it covers, so that it takes a small share of the time however many. */
final class Pace {
    private final Duration restPerKey;
    private volatile long restUntilNanos = System.nanoTime();

    Pace(Duration restPerKey) {
        this.restPerKey = restPerKey;
    }

    boolean isRested() {
        return System.nanoTime() - restUntilNanos >= 0;
    }

    void restAfter(long keys) {
        restUntilNanos = System.nanoTime() + restPerKey.toNanos() * keys;
    }
}
