package io.sluice.lock;

import java.util.function.Supplier;

/** Holds a repeated read to a small share of the time, however much there is to read. For one thread at a time. */
final class Pace {
    private final int restFactor;
    private volatile long restUntilNanos = System.nanoTime();

    Pace(int restFactor) {
        this.restFactor = restFactor;
    }

    boolean isRested() {
        return System.nanoTime() - restUntilNanos >= 0;
    }

    /** Does the work, and owes rest for it. Work that fails owes none. */
    <T> T timed(Supplier<T> work) {
        long started = System.nanoTime();
        T result = work.get();
        long now = System.nanoTime();
        restUntilNanos = now + Math.max(0, restUntilNanos - started) + (now - started) * restFactor;
        return result;
    }
}
