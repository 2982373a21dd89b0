package io.sluice.dispatch;

import io.sluice.common.Backoff;
import io.sluice.function.Outcome;
import io.sluice.function.Reply;
import io.sluice.function.run.Inquiry;
import io.sluice.queue.Stage;
import io.sluice.store.Micros;
import java.time.Duration;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/**
 * What becomes of an item after a call.
 *
 * @param delay if it waits again, for how many microseconds
 * @param sent whether the call used an attempt
 */
record Verdict(Stage stage, long delay, boolean sent) {
    /** Jitter adds up to a half, so the longest wait is a minute. */
    private static final Backoff BACKOFF = new Backoff(Duration.ofMillis(200), 2, Duration.ofSeconds(40));

    static Verdict of(Claim claim, Outcome outcome, int maxAttempts) {
        double jitter = new SplittableRandom(31 * claim.item() + claim.attempt()).nextDouble();
        int attempts = claim.attempt() - claim.attemptBase();
        long backoff = (long) (Micros.of(BACKOFF.after(attempts)) * (1 + jitter / 2));
        boolean mayRetry = attempts < maxAttempts;
        boolean inDoubt = claim.inDoubt() || claim.mayHaveApplied(outcome);
        Stage waiting = inDoubt ? Stage.DOUBTED : Stage.QUEUED;
        Verdict givenUp = new Verdict(inDoubt ? Stage.UNKNOWN : Stage.FAILED, 0, true);
        return switch (outcome) {
            case Outcome.Succeeded _ -> new Verdict(Stage.SUCCEEDED, 0, true);
            case Outcome.Undecided _ -> new Verdict(Stage.UNKNOWN, 0, true);
            case Outcome.Withdrawn _ -> new Verdict(waiting, 0, false);
            case Outcome.NeverSent _ -> new Verdict(waiting, Micros.of(BACKOFF.first()), false);
            case Outcome.Refused _ -> givenUp;
            // Retry-After closes the whole origin, so the item itself waits only for its usual back-off.
            case Outcome.NotApplied _ -> mayRetry ? new Verdict(waiting, backoff, true) : givenUp;
            case Outcome.MaybeApplied _ -> {
                long delay = Math.max(backoff, claim.isStillInProgress(outcome) ? claim.cooldown() : 0);
                yield mayRetry && claim.effect().repeatable() ? new Verdict(waiting, delay, true) : givenUp;
            }
        };
    }

    /** An item that would end unknown is asked about instead, if its function can do that. */
    Verdict orConfirming(@Nullable Inquiry inquiry, Reply answer) {
        return stage == Stage.UNKNOWN && inquiry != null && inquiry.canAskAbout(answer)
                ? new Verdict(Stage.CONFIRMING, 0, true)
                : this;
    }
}
