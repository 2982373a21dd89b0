package io.sluice.pool;

import io.sluice.function.Outcome;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How many calls one backend is sent at once, going by how it answers. Times are on the runner's clock.
 *
 * <p>While refusals come thickly, each takes away the slot that it came in on. That lands on what the backend bears,
 * where halving would leave much of it unused, and in an outage it reaches nothing after one round of calls. From there
 * single probes go at growing intervals. Successes give slots back, slowly at first and then ever faster.
 */
final class Throttle {
    private static final int UNLIMITED = Integer.MAX_VALUE;
    private static final int LAST_TEN = (1 << 10) - 1;

    /** Of the last ten calls. A 429 says "too many" outright; other failures can have any cause. */
    private static final int THICK_IF_TOLD = 4;

    private static final int THICK = 6;

    /** Successes before another slot is tried, which keeps the refusals from trying to about one in twenty. */
    private static final int PATIENCE = 64;

    private static final long LONGEST_PATIENCE = Duration.ofSeconds(10).toNanos();
    private static final long FIRST_PROBE = Duration.ofMillis(200).toNanos();
    private static final long LAST_PROBE = Duration.ofSeconds(5).toNanos();
    private static final long FORGOTTEN_AFTER = Duration.ofMinutes(1).toNanos();

    private int claimed;
    private int inFlight;
    private int peak;
    private int window = UNLIMITED;
    private int recentFailures;
    private int successes;
    private int patience;
    private long probeDelay = FIRST_PROBE;
    private long closedUntil = Long.MIN_VALUE;
    private long changedAt;
    private long lastHeard;

    void claimed() {
        claimed++;
    }

    void withdrawn() {
        claimed--;
    }

    boolean admits(long now) {
        return now >= closedUntil && inFlight < Math.max(window, 1);
    }

    void started() {
        peak = Math.max(peak, ++inFlight);
    }

    void ended(Outcome outcome, long now) {
        claimed--;
        inFlight--;
        lastHeard = now;
        switch (outcome) {
            case Outcome.Withdrawn _ -> {}
            case Outcome.NeverSent _ -> failed(THICK, 0, now);
            case Outcome.MaybeApplied maybe when maybe.overloaded() -> failed(THICK, 0, now);
            case Outcome.NotApplied refusal
            when refusal.overloaded() || refusal.retryAfter().isPositive() ->
                failed(
                        Integer.valueOf(429).equals(refusal.reply().status()) ? THICK_IF_TOLD : THICK,
                        refusal.retryAfter().toNanos(),
                        now);
            default -> answered(now);
        }
    }

    private void failed(int thick, long retryAfter, long now) {
        recentFailures = ((recentFailures << 1) | 1) & LAST_TEN;
        if (retryAfter == 0 && window > 0 && Integer.bitCount(recentFailures) < thick) {
            return;
        }
        window = Math.max(0, Math.min(window, peak) - 1);
        successes = 0;
        // If each refusal stops everything for a while, trying for more is dear, so only time brings the next try.
        patience = retryAfter > 0 ? UNLIMITED : PATIENCE;
        if (retryAfter > 0) {
            closedUntil = Math.max(closedUntil, now + retryAfter);
        } else if (window == 0 && inFlight == 0) {
            closedUntil = Math.max(closedUntil, now + probeDelay);
            probeDelay = Math.min(2 * probeDelay, LAST_PROBE);
        }
        changedAt = Math.max(now, closedUntil);
    }

    private void answered(long now) {
        recentFailures = (recentFailures << 1) & LAST_TEN;
        if (window == 0) {
            recentFailures = 0;
            probeDelay = FIRST_PROBE;
            widen(1, now);
        } else if (window != UNLIMITED && now - changedAt >= LONGEST_PATIENCE) {
            widen(2, now);
        } else if (window != UNLIMITED && ++successes >= patience) {
            widen(Math.max(1, patience / 2), now);
        }
    }

    private void widen(int nextPatience, long now) {
        window = window + 1 >= peak ? UNLIMITED : window + 1;
        patience = nextPatience;
        successes = 0;
        changedAt = now;
    }

    /** Null while the backend is not being spared. */
    Plan.@Nullable Allowance allowance(long now) {
        if (now < closedUntil) {
            return new Plan.Allowance(0, 0);
        }
        return window == UNLIMITED ? null : new Plan.Allowance(Math.max(window, 1) - claimed, window);
    }

    long reopensAt(long now) {
        return closedUntil > now ? closedUntil : Times.NEVER;
    }

    boolean canBeForgotten(long now) {
        boolean healthy = window == UNLIMITED && recentFailures == 0;
        return claimed == 0
                && now >= closedUntil
                && (healthy || now - Math.max(lastHeard, closedUntil) > FORGOTTEN_AFTER);
    }
}
