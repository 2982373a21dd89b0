package io.sluice.dispatch;

import io.sluice.function.Outcome;
import io.sluice.function.run.Inquiring;

/**
 * Tells when a backend is broken: it answers, but nearly every call is left in doubt or turned away for a reason that
 * no item is to blame for. Sending on would only spoil the rest of the queue.
 */
final class Breaker {
    private static final long LAST_FORTY = (1L << 40) - 1;
    private static final int TOO_MANY = 30;

    /** A bit for each recent call, set if it was bad. */
    private long history;

    private boolean broken;
    private boolean costsUnknowns;

    static boolean isBad(CallResult result) {
        Integer status = result.outcome().reply().status();
        boolean turnedAway = status != null && (status == 401 || status == 403 || status == 405 || status / 100 == 3);
        return !result.wasAccepted() && (result.outcome() instanceof Outcome.MaybeApplied || turnedAway);
    }

    /** {@code isProbe} means that the call began after the backend broke, so its success shows that it is mended. */
    void note(CallResult result, boolean isProbe) {
        if (result.outcome() instanceof Outcome.NeverSent) {
            return;
        }
        boolean bad = isBad(result);
        history = ((history << 1) | (bad ? 1 : 0)) & LAST_FORTY;
        if (bad) {
            costsUnknowns = result.mayCostAnUnknown() && Inquiring.probeOf(result.function()) == null;
            broken |= Long.bitCount(history) >= TOO_MANY;
        } else if (broken && result.wasAccepted()) {
            // Failures often return sooner than successes, so successes that were already under way count too.
            history = isProbe ? 0 : history;
            broken = Long.bitCount(history) >= TOO_MANY;
        }
    }

    boolean isBroken() {
        return broken;
    }

    /** Whether a probe that fails would leave its item unknown. */
    boolean probesAreCostly() {
        return broken && costsUnknowns;
    }

    boolean remembersTrouble() {
        return history != 0;
    }

    void reset() {
        history = 0;
        broken = false;
    }
}
