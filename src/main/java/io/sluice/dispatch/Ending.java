package io.sluice.dispatch;

import io.sluice.function.Outcome;
import io.sluice.function.Task;
import io.sluice.queue.Moment;
import org.jspecify.annotations.Nullable;

/**
 * How a claim ended, on the store's clock.
 *
 * @param function its batch's; null if that cannot be prepared just now
 * @param startedAt null if its replica died, so that the outcome is only presumed
 * @param cooldownUntil until when its slot and lock key stay taken
 */
record Ending(
        Claim claim,
        @Nullable Task function,
        Outcome outcome,
        @Nullable Long startedAt,
        long endedAt,
        long cooldownUntil) {
    static Ending of(CallResult result, Moment moment) {
        long endedAt = moment.toMicros(result.endedAt());
        long cooldownUntil = result.needsCooldown() ? endedAt + result.claim().cooldown() : 0;
        return new Ending(
                result.claim(),
                result.function(),
                result.outcome(),
                moment.toMicros(result.startedAt()),
                endedAt,
                cooldownUntil);
    }

    boolean isPresumed() {
        return startedAt == null;
    }

    /** A replica that is taken for dead may go on with its call for a while. */
    long callEndedBy() {
        return Math.max(endedAt, cooldownUntil - claim.cooldown());
    }
}
