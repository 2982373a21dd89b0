package io.sluice.faults.soak;

import io.sluice.testing.Answer;
import java.time.Duration;

/**
 * A request that was repeated until it was answered.
 *
 * @param at when it was first sent
 * @param once whether the first try was answered. If not, an earlier try may have been applied, or may yet be.
 */
record Asked(long at, long answered, boolean once, Answer answer) {
    /** Longer than any fault holds a request up. */
    private static final Duration LATEST_ARRIVAL = Duration.ofSeconds(20);

    int status() {
        return answer.status();
    }

    /** When no try of it is on its way any more. */
    long overBy() {
        return once ? answered : answered + LATEST_ARRIVAL.toNanos();
    }
}
