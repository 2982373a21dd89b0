package io.sluice.dispatch;

import io.sluice.common.Backoff;
import io.sluice.function.Outcome;
import io.sluice.queue.Pick;
import java.time.Duration;
import java.util.Objects;

/**
 * When the next single call goes to a backend that seems down, and with which item. Times are on the runner's clock.
 */
final class Probes {
    private static final Backoff BACKOFF = new Backoff(Duration.ofMillis(100), 1.5, Duration.ofSeconds(6));
    private static final long COSTLY_DELAY = Duration.ofMinutes(1).toNanos();

    private long nextAt = Long.MIN_VALUE;
    private int rounds;
    private boolean itemsMayBeToBlame;
    private boolean passed;

    /** Whether any other request would have fared the same. */
    static boolean blamesTheOrigin(Outcome outcome) {
        return outcome instanceof Outcome.NeverSent
                || Objects.equals(outcome.reply().status(), 429);
    }

    /** Every call under way has failed. */
    void roundFailed(Outcome last, long now) {
        rounds++;
        itemsMayBeToBlame = !blamesTheOrigin(last);
        nextAt = Math.max(nextAt, now + BACKOFF.after(rounds).toNanos());
    }

    /** Waits a minute before the next probe. Used when each failed probe leaves an item unknown. */
    void slowDown(long now) {
        nextAt = now + COSTLY_DELAY;
    }

    void bringForward() {
        nextAt = Long.MIN_VALUE;
    }

    void end() {
        nextAt = Long.MIN_VALUE;
        rounds = 0;
    }

    /** Whether {@code probeUrl} has answered with a 2xx, so that one item may go. */
    boolean hasPassed() {
        return passed;
    }

    void setPassed(boolean passed) {
        this.passed = passed;
    }

    long nextAt() {
        return nextAt;
    }

    /**
     * Every third probe takes a new item, in case only some rows are bad. The two after it repeat that item, in case
     * the backend refuses every item's first tries.
     */
    Pick pick() {
        if (rounds % 3 != 1) {
            return Pick.LATEST_RETRY;
        }
        return itemsMayBeToBlame ? Pick.ELSEWHERE : Pick.RETRIES_FIRST;
    }
}
