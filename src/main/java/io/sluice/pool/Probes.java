package io.sluice.pool;

import io.sluice.function.Outcome;
import java.time.Duration;
import java.util.Objects;

/** When the next single call goes to a backend that seems down, and with which item. Times are on the runner's clock. */
final class Probes {
    private static final long FIRST_DELAY = Duration.ofMillis(100).toNanos();
    private static final long LONGEST_DELAY = Duration.ofSeconds(6).toNanos();
    private static final long COSTLY_DELAY = Duration.ofMinutes(1).toNanos();

    private long delay = FIRST_DELAY;
    private long nextAt = Long.MIN_VALUE;
    private int rounds;
    private boolean itemsMayBeToBlame;

    /** Every call under way has failed. */
    void roundFailed(Outcome last, long now) {
        rounds++;
        itemsMayBeToBlame = !(last instanceof Outcome.NeverSent)
                && !Objects.equals(last.reply().status(), 429);
        nextAt = Math.max(nextAt, now + delay);
        delay = Math.min(delay * 3 / 2, LONGEST_DELAY);
    }

    /** For probes that each leave an item unknown if they fail. */
    void slowDown(long now) {
        nextAt = now + COSTLY_DELAY;
    }

    void bringForward() {
        nextAt = Long.MIN_VALUE;
    }

    void end() {
        delay = FIRST_DELAY;
        nextAt = Long.MIN_VALUE;
        rounds = 0;
    }

    long nextAt() {
        return nextAt;
    }

    /**
     * Another item tells a run of bad rows from a bad backend. Following it up twice tells a backend that refuses every
     * item at first from one that is down.
     */
    Pick pick() {
        if (rounds % 3 != 1) {
            return Pick.LATEST_RETRY;
        }
        return itemsMayBeToBlame ? Pick.ELSEWHERE : Pick.RETRIES_FIRST;
    }
}
