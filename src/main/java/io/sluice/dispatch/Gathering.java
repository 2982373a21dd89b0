package io.sluice.dispatch;

import java.time.Duration;

/**
 * Decides how long results wait for others, so that one step records them all. Much of a step's time does not depend on
 * its size. It does no I/O and reads no clock; times are on the runner's.
 */
final class Gathering {
    private static final long LONGEST = Duration.ofMillis(5).toNanos();

    /** This many results are recorded at once, so that the step runs while the other calls are under way. */
    private static final int WORTH_A_STEP = 32;

    private long lastStart;
    private long stepBegan;
    private long stepTook;
    private long slowestSinceStep;
    private long slowestBeforeStep;

    void callStarted(long now) {
        lastStart = now;
    }

    void callEnded(CallResult result) {
        slowestSinceStep = Math.max(slowestSinceStep, result.endedAt() - result.startedAt());
    }

    void stepBegan(long now) {
        stepBegan = now;
        slowestBeforeStep = slowestSinceStep;
        slowestSinceStep = 0;
    }

    void stepEnded(long now) {
        stepTook = now - stepBegan;
    }

    /** When to record that many results, of which the first came at {@code oldest}. */
    long dueAt(long oldest, int results, BatchTurns turns) {
        if (turns.unsent() > results) {
            // There are still claims to start, so no slot waits for the step.
            return oldest + LONGEST;
        }
        // Where calls are as quick as steps, those under way will end sooner than a second step would.
        long call = Math.max(slowestBeforeStep, slowestSinceStep);
        boolean othersEndSoon = turns.busy() > 0 && 2 * call < 3 * stepTook;
        return othersEndSoon && results < WORTH_A_STEP
                ? Math.clamp(lastStart + 2 * call, oldest, oldest + LONGEST)
                : oldest;
    }
}
