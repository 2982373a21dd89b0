package io.sluice.dispatch;

import io.sluice.common.Backoff;
import java.time.Duration;

/**
 * Thins out the inquiries to a backend whose look-ups keep timing out or being turned away. That spares the backend,
 * and leaves the slots to calls, which may work well. Times are on the runner's clock.
 */
final class InquiryBackoff {
    private static final int TOO_MANY_IN_A_ROW = 3;
    private static final Backoff PAUSES = new Backoff(Duration.ofMillis(200), 2, Duration.ofSeconds(6));

    private int failures;
    private long pausedUntil;

    /** A pause counts from when the origin is open again, so that calls get the first turn. */
    void note(boolean failed, long originOpensAt) {
        failures = failed ? failures + 1 : 0;
        pausedUntil =
                originOpensAt + PAUSES.after(failures - TOO_MANY_IN_A_ROW + 1).toNanos();
    }

    int mostAtOnce(long now) {
        return failures < TOO_MANY_IN_A_ROW ? Throttle.UNLIMITED : now < pausedUntil ? 0 : 1;
    }

    boolean remembersTrouble() {
        return failures > 0;
    }
}
