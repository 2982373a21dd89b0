package io.sluice.pool;

import io.sluice.function.Outcome;
import java.util.SplittableRandom;

/**
 * What becomes of an item after a call.
 *
 * @param delay if it waits again, for how many microseconds
 * @param sent whether the call used an attempt
 */
record Verdict(Stage stage, long delay, boolean sent) {
    private static final long FIRST_BACKOFF = 200_000;

    /** With the most jitter, a minute. */
    private static final long LAST_BACKOFF = 40_000_000;

    static Verdict of(Claim claim, Outcome outcome, int maxAttempts) {
        double jitter = new SplittableRandom(31 * claim.item() + claim.attempt()).nextDouble();
        int attempts = claim.attempt() - claim.attemptBase();
        long backoff = (long) (Math.min(FIRST_BACKOFF << Math.min(attempts - 1, 20), LAST_BACKOFF) * (1 + jitter / 2));
        boolean mayRetry = attempts < maxAttempts;
        boolean inDoubt = claim.inDoubt() || claim.mayHaveApplied(outcome);
        Stage waiting = inDoubt ? Stage.DOUBTED : Stage.QUEUED;
        Verdict givenUp = new Verdict(inDoubt ? Stage.UNKNOWN : Stage.FAILED, 0, true);
        return switch (outcome) {
            case Outcome.Succeeded _ -> new Verdict(Stage.SUCCEEDED, 0, true);
            case Outcome.Withdrawn _ -> new Verdict(waiting, 0, false);
            case Outcome.NeverSent _ -> new Verdict(waiting, FIRST_BACKOFF, false);
            case Outcome.Refused _ -> givenUp;
            // Retry-After closes the whole origin, so the item needs no longer wait of its own.
            case Outcome.NotApplied _ -> mayRetry ? new Verdict(waiting, backoff, true) : givenUp;
            case Outcome.MaybeApplied _ -> {
                long delay = Math.max(backoff, claim.isStillInProgress(outcome) ? claim.cooldown() : 0);
                yield mayRetry && claim.effect().repeatable() ? new Verdict(waiting, delay, true) : givenUp;
            }
        };
    }
}
