package io.sluice.dispatch;

import io.sluice.queue.Pick;
import java.time.Duration;

/**
 * After timeouts, has other items sent first, so that the retries of bad rows cannot take all the slots. Times are on
 * the runner's clock.
 */
final class TimeoutRuns {
    private static final int RUN_OF_BAD_ROWS = 2;
    private static final long FRESH_FIRST_FOR = Duration.ofSeconds(10).toNanos();

    private long freshFirstUntil = Long.MIN_VALUE;
    private long fromTheEndUntil = Long.MIN_VALUE;

    void timedOut(CallResult result, int inARow) {
        freshFirstUntil = result.endedAt() + 1_000 * result.claim().cooldown() + FRESH_FIRST_FOR;
        fromTheEndUntil = inARow >= RUN_OF_BAD_ROWS ? freshFirstUntil : fromTheEndUntil;
    }

    Pick pick(long now) {
        return now < fromTheEndUntil
                ? Pick.FROM_THE_END
                : now < freshFirstUntil ? Pick.FRESH_FIRST : Pick.RETRIES_FIRST;
    }
}
