package io.sluice.dispatch;

import io.sluice.function.Outcome;
import io.sluice.queue.Moment;
import io.sluice.queue.Pick;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Decides how many calls one backend is sent at once: its window. Times are on the runner's clock.
 *
 * <p>While most calls are refused, each refusal shrinks the window by one. It so settles at what the backend bears, and
 * in an outage reaches 0 after one round of calls. Then only {@link Probes} go.
 *
 * <p>A small, steady share of refusals may or may not come from load. To find out, the window is cut on trial, and
 * restored if the share does not fall. Successes widen it again, slowly at first and then ever faster.
 */
final class Throttle {
    static final int UNLIMITED = Integer.MAX_VALUE;

    private static final int LAST_TEN = (1 << 10) - 1;
    private static final int LAST_THREE = (1 << 3) - 1;
    private static final int MOST_OF_TEN = 6;

    private static final int SAMPLE = 48;
    private static final double TOLERATED_SHARE = 1 / 12.0;

    /** Successes before the window grows by one. With so many, growing too far costs about one call in twenty. */
    private static final int SUCCESSES_TO_GROW = 96;

    private static final long GROWS_AT_LEAST_EVERY = Duration.ofSeconds(10).toNanos();

    private static final long BAD_CALLS_FORGOTTEN_AFTER = Duration.ofHours(2).toNanos();
    private static final long FORGOTTEN_AFTER = Duration.ofMinutes(1).toNanos();

    private final Breaker breaker = new Breaker();
    private final Probes probes = new Probes();
    private final InquiryBackoff inquiries = new InquiryBackoff();

    private int claimed;
    private int inFlight;
    private int peak;
    private int window = UNLIMITED;
    private long changedAt = Long.MIN_VALUE;
    private long askedToWaitUntil = Long.MIN_VALUE;
    private TimeoutRuns timeouts = new TimeoutRuns();
    private Streaks streaks = Streaks.NONE;
    private long troubleSince = Long.MIN_VALUE;
    private boolean inTrouble;
    private boolean lastCallWasBad;
    private long lastHeard;
    private int recentFailures;
    private int successes;
    private int growsAfter;

    private RefusalSample sample = new RefusalSample();
    private double backgroundShare;
    private @Nullable Trial trial;

    /** The window and the share of refusals, from just before the window was cut to test if load is the cause. */
    private record Trial(int window, double share) {}

    void claimed() {
        claimed++;
    }

    void withdrawn() {
        claimed--;
    }

    boolean admits(long now) {
        return now >= closedUntil() && inFlight < Math.max(window, 1);
    }

    void started() {
        peak = Math.max(peak, ++inFlight);
    }

    void ended(CallResult result) {
        claimed--;
        inFlight--;
        lastHeard = result.endedAt();
        if (!(result.outcome() instanceof Outcome.Withdrawn)) {
            switch (result.claim().purpose()) {
                case CALL -> callEnded(result);
                case ADMITTED_CALL -> admittedCallEnded(result);
                case INQUIRY, CONTROL, RECHECK -> inquiryEnded(result);
                case PROBE -> probeEnded(result);
            }
        }
    }

    private void probeEnded(CallResult result) {
        if (result.outcome() instanceof Outcome.Succeeded) {
            probes.setPassed(true);
        } else {
            close(result);
        }
    }

    /** If the backend passes its probe and still spoils items, each further try must wait long. */
    private void admittedCallEnded(CallResult result) {
        probes.setPassed(false);
        callEnded(result);
        if (Breaker.isBad(result) && window > 0) {
            close(result);
        }
        if (Breaker.isBad(result) && (result.mayCostAnUnknown() || result.outcome() instanceof Outcome.Refused)) {
            probes.slowDown(result.endedAt());
        }
    }

    /**
     * Look-ups can be broken while calls work, so a failed inquiry holds calls back only if it speaks for the whole
     * origin.
     */
    private void inquiryEnded(CallResult result) {
        Outcome outcome = result.outcome();
        if (result.retryAfter() > 0 || Probes.blamesTheOrigin(outcome)) {
            adjust(result, true);
        } else if (result.startedAt() >= troubleSince
                && !breaker.isBroken()
                && !showsOverload(outcome)
                && !(outcome instanceof Outcome.MaybeApplied)) {
            adjust(result, false);
        }
        inquiries.note(result.retryAfter() > 0 || showsOverload(outcome), Math.max(result.endedAt(), closedUntil()));
    }

    private void callEnded(CallResult result) {
        Outcome outcome = result.outcome();
        streaks = streaks.after(result);
        if (result.needsCooldown()) {
            timeouts.timedOut(result, streaks.timeouts());
        }
        if (blamesTheItem(result)) {
            return;
        }
        boolean wasBroken = breaker.isBroken();
        // A call that began before the trouble did cannot show that the trouble is over.
        boolean beganSinceTrouble = result.startedAt() >= troubleSince;
        breaker.note(result, beganSinceTrouble);
        boolean failed = result.retryAfter() > 0 || showsOverload(outcome);
        lastCallWasBad = failed || Breaker.isBad(result) || (lastCallWasBad && !beganSinceTrouble);
        if (breaker.isBroken()) {
            keepClosed(result, wasBroken);
        } else if (failed || beganSinceTrouble) {
            adjust(result, failed);
        } else if (wasBroken) {
            probes.bringForward();
        }
    }

    /** An item that goes wrong again, while the backend takes others, says nothing about the backend. */
    private boolean blamesTheItem(CallResult result) {
        return result.claim().isRetry()
                && result.outcome() instanceof Outcome.MaybeApplied
                && !lastCallWasBad
                && window > 0;
    }

    private void keepClosed(CallResult result, boolean wasBroken) {
        inTrouble = inTrouble && wasBroken;
        close(result);
        if (breaker.probesAreCostly()) {
            probes.slowDown(result.endedAt());
        }
    }

    private void close(CallResult result) {
        window = 0;
        takeSlotAway(result);
    }

    private void adjust(CallResult result, boolean failed) {
        recentFailures = ((recentFailures << 1) | (failed ? 1 : 0)) & LAST_TEN;
        if (!failed) {
            answered(result.endedAt());
        } else if (result.retryAfter() > 0 || window == 0 || mostCallsFail()) {
            takeSlotAway(result);
        }
        if (result.startedAt() >= changedAt && !inTrouble) {
            sample(failed, result.startedAt(), result.endedAt());
        }
    }

    private boolean mostCallsFail() {
        return Integer.bitCount(recentFailures) >= MOST_OF_TEN
                || (isKnownToOverload() && (recentFailures & LAST_THREE) == LAST_THREE);
    }

    /** Whether earlier refusals proved to come from load, so that a few more are enough to shrink the window. */
    private boolean isKnownToOverload() {
        return window != UNLIMITED && trial == null && backgroundShare < TOLERATED_SHARE;
    }

    static boolean showsOverload(Outcome outcome) {
        return switch (outcome) {
            case Outcome.NeverSent _ -> true;
            case Outcome.NotApplied refusal -> refusal.overloaded();
            case Outcome.MaybeApplied maybe -> maybe.overloaded();
            case Outcome.Refused refusal -> Streaks.saysUnavailable(refusal);
            case Outcome.Succeeded _, Outcome.Undecided _, Outcome.Withdrawn _ -> false;
        };
    }

    private void takeSlotAway(CallResult result) {
        long retryAfter = result.retryAfter();
        long now = result.endedAt();
        troubleSince = inTrouble ? troubleSince : now;
        inTrouble = true;
        probes.setPassed(false);
        // With Retry-After every refusal stops all calls for a while, so the window grows only with time.
        resize(
                Math.max(0, inUse() - 1),
                retryAfter > 0 ? UNLIMITED : backgroundShare < TOLERATED_SHARE ? SUCCESSES_TO_GROW : 1,
                now);
        if (retryAfter > 0) {
            askedToWaitUntil = Math.max(askedToWaitUntil, now + retryAfter);
        } else if (window == 0 && inFlight == 0) {
            probes.roundFailed(result.outcome(), now);
        }
        changedAt = Math.max(now, closedUntil());
    }

    private void answered(long now) {
        if (inTrouble) {
            inTrouble = false;
            recentFailures = 0;
            beginSample();
        }
        if (window == 0) {
            probes.end();
            resize(1, 1, now);
        } else if (window != UNLIMITED && !sampleIsBad()) {
            if (now - changedAt >= GROWS_AT_LEAST_EVERY) {
                resize(window + 1, 2, now);
            } else if (++successes >= growsAfter) {
                resize(window + 1, Math.max(1, growsAfter / 2), now);
            }
        }
    }

    private void sample(boolean failed, long startedAt, long now) {
        sample.add(failed, startedAt, now);
        boolean plainAlready =
                sample.refusals() >= MOST_OF_TEN && 3 * sample.refusals() > sample.calls() && isKnownToOverload();
        if (sample.calls() < SAMPLE && !plainAlready) {
            return;
        }
        double share = (double) sample.refusals() / sample.calls();
        Trial tried = trial;
        if (!sampleIsBad()) {
            // The share of refusals that is thought not to come from load shrinks, so that it is tested again.
            backgroundShare *= 0.95;
            beginSample();
        } else if (tried != null && share > 0.7 * tried.share()) {
            backgroundShare = Math.max(share, tried.share());
            resize(tried.window(), 1, now);
        } else {
            Trial next = new Trial(window, share);

            resize((int) Math.max(1, inUse() - Math.max(1, sample.refusedSlots(now))), SUCCESSES_TO_GROW, now);
            trial = next;
        }
    }

    private boolean sampleIsBad() {
        return sample.refusals() > sample.calls() * Math.max(TOLERATED_SHARE, 1.6 * backgroundShare);
    }

    private int inUse() {
        return Math.min(window, peak);
    }

    private void resize(int slots, int successesToGrow, long now) {
        window = slots >= peak ? UNLIMITED : slots;
        growsAfter = successesToGrow;
        changedAt = now;
        successes = 0;
        beginSample();
    }

    private void beginSample() {
        sample = new RefusalSample();
        trial = null;
    }

    /** Forgets all trouble, as an operator has asked. */
    void reset() {
        breaker.reset();
        inquiries.note(false, 0);
        probes.end();
        askedToWaitUntil = troubleSince = Long.MIN_VALUE;
        timeouts = new TimeoutRuns();
        streaks = Streaks.NONE;
        inTrouble = lastCallWasBad = false;
        recentFailures = 0;
        backgroundShare = 0;
        resize(UNLIMITED, 1, lastHeard);
    }

    void probeSoon() {
        probes.bringForward();
    }

    StepRequest.Backend plan(long now) {
        Pick usual = timeouts.pick(now);
        long downFor = window == 0 ? now - troubleSince : 0;
        return now < closedUntil()
                ? new StepRequest.Backend(claimed, 0, 0, downFor, streaks, usual, false, 0)
                : new StepRequest.Backend(
                        claimed,
                        Math.max(window, 1),
                        window,
                        downFor,
                        streaks,
                        window == 0 ? probes.pick() : usual,
                        probes.hasPassed(),
                        inquiries.mostAtOnce(now));
    }

    boolean isDown() {
        return window == 0;
    }

    int inFlight() {
        return inFlight;
    }

    private long closedUntil() {
        return Math.max(askedToWaitUntil, probes.nextAt());
    }

    long reopensAt(long now) {
        return closedUntil() > now ? closedUntil() : Moment.NEVER;
    }

    boolean canBeForgotten(long now) {
        if (claimed > 0 || now < closedUntil() || timeouts.pick(now) != Pick.RETRIES_FIRST) {
            return false;
        }
        long quiet = now - Math.max(lastHeard, closedUntil());
        if (inquiries.remembersTrouble() && quiet <= FORGOTTEN_AFTER) {
            return false;
        } else if (probes.hasPassed()) {
            // Under a low rate the admitted item goes long after its probe.
            return quiet > BAD_CALLS_FORGOTTEN_AFTER;
        } else if (breaker.remembersTrouble()) {
            // The breaker's history is kept for long, since under a low rate its forty calls take a long time.
            return quiet > (window == UNLIMITED || breaker.isBroken() ? BAD_CALLS_FORGOTTEN_AFTER : FORGOTTEN_AFTER);
        }
        return (window == UNLIMITED && recentFailures == 0 && sample.refusals() == 0) || quiet > FORGOTTEN_AFTER;
    }
}
