package io.sluice.pool.health;

import static java.util.stream.Collectors.toCollection;

import io.sluice.common.Backoff;
import io.sluice.common.Durations;
import io.sluice.common.Text;
import io.sluice.dispatch.BackendCalls;
import io.sluice.dispatch.BackendCalls.Failures;
import io.sluice.function.Outcome;
import io.sluice.queue.Health;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Says from a backend's calls whether it is failing or slow. It does no I/O and reads no clock. */
final class BackendRule {
    /** A restart of the backend that is quicker than this is no alarm. */
    private static final Duration SHORTEST_OUTAGE = Duration.ofSeconds(3);

    /**
     * How long a backend may give no good answer. It is longer than the 6 s between calls at a rate of 10/m, so that
     * even there the next call can succeed before one failure raises an alarm.
     */
    private static final Duration ALARM_AFTER = Duration.ofSeconds(7);

    /** How long a backend must show no symptom to count as mended. It grows with each relapse, against flicker. */
    private static final Backoff WELL_FOR = new Backoff(Duration.ofSeconds(5), 3, Duration.ofMinutes(5));

    /** An older failure raises no alarm, so that new work does not bring back a trouble that has lapsed. */
    private static final Duration RECENT_FOR = Duration.ofSeconds(15);

    private static final Duration QUICK_ANSWER = ALARM_AFTER.dividedBy(2);
    private static final int MOST_NEEDED_IN_A_ROW = 10;
    private static final int LONGEST_ERROR = 300;

    private BackendRule() {}

    /** Whether these calls could change the verdict on a backend that is well. */
    static boolean deservesALook(BackendCalls calls) {
        return symptom(BackendHealth.well(calls.backend(), 0), calls, true) != null
                || calls.usual().compareTo(QUICK_ANSWER) > 0;
    }

    /**
     * What these calls show to be wrong just now, if anything.
     *
     * @param sending whether the pool is trying to send, so that a lack of answers is not just a lack of calls
     */
    static @Nullable BackendHealth symptom(BackendHealth before, BackendCalls calls, boolean sending) {
        long usual = usualMillis(calls, before.usualMillis());
        Failures failures = calls.failures();
        if (failures != null && isFailing(failures, calls.hasAnswered(), sending)) {
            Outcome latest = failures.latest();
            Health health = Objects.equals(latest.reply().status(), 429) ? Health.SLOW : Health.FAILING;
            if (health == before.health() || failures.sinceLatest().compareTo(RECENT_FOR) <= 0) {
                String error =
                        Text.bothEnds(Objects.requireNonNullElse(latest.error(), "Its calls fail."), LONGEST_ERROR);
                return new BackendHealth(calls.backend(), health, error, summary(latest, error), usual);
            }
        }
        Duration allowed = Duration.ofSeconds(Math.max(ALARM_AFTER.toSeconds(), Math.ceilDiv(2 * usual, 1_000)));
        if (calls.unansweredFor().compareTo(allowed) >= 0) {
            String error = "Its calls have had no answer for over " + Durations.format(allowed) + ".";
            return new BackendHealth(calls.backend(), Health.SLOW, error, error, usual);
        }
        return null;
    }

    /** Only a call that was never sent has an error that cannot quote its item. */
    private static String summary(Outcome failure, String error) {
        Integer status = failure.reply().status();
        if (failure instanceof Outcome.NeverSent) {
            return error;
        } else if (status != null) {
            return "The backend answered " + status + (status / 100 == 2 ? ", but not as expected." : ".");
        }
        return failure instanceof Outcome.MaybeApplied maybe && maybe.needsCooldown()
                ? "They time out or break off."
                : "The pool's healthReason has the error.";
    }

    /** The more calls a backend was answering, the more must fail in a row before that can no longer be chance. */
    private static boolean isFailing(Failures failures, boolean hasAnswered, boolean sending) {
        if (failures.oftenFor().compareTo(SHORTEST_OUTAGE) >= 0
                && failures.sinceLatest().compareTo(SHORTEST_OUTAGE) < 0) {
            return true;
        } else if (failures.inARow() == 0 || failures.since().compareTo(SHORTEST_OUTAGE) < 0) {
            return false;
        }
        int needed = Math.min(2 + failures.answersJustBefore() / 4, MOST_NEEDED_IN_A_ROW);
        if (failures.inARow() >= needed || failures.latest() instanceof Outcome.NeverSent) {
            return true;
        }
        // A low rate, a cooldown or the back-off can leave too few calls to count.
        boolean showsBackendTrouble =
                failures.inARow() > 1 || !hasAnswered || !BackendCalls.mayBeAboutTheItem(failures.latest());
        return showsBackendTrouble && sending && failures.since().compareTo(ALARM_AFTER) >= 0;
    }

    /**
     * A verdict gets worse at once, and better only after an answer and some seconds without a symptom.
     *
     * @param calls null if this runner has made none
     * @param sinceAsBad how long ago a symptom was last as bad as the verdict
     * @param spells how often the backend has become unwell lately
     */
    static BackendHealth next(
            BackendHealth before,
            @Nullable BackendHealth symptom,
            @Nullable BackendCalls calls,
            Duration sinceAsBad,
            int spells) {
        if (symptom != null && !before.health().isWorseThan(symptom.health())) {
            return symptom;
        } else if (calls == null) {
            return before;
        }
        boolean mended = calls.answeredLastCall() && sinceAsBad.compareTo(WELL_FOR.after(spells)) >= 0;
        if (before.health() != Health.OK && !mended) {
            return before;
        }
        return symptom != null
                ? symptom
                : BackendHealth.well(before.backend(), usualMillis(calls, before.usualMillis()));
    }

    /** Whether any backend has stopped counting as unwell only for want of calls. */
    static boolean lapsed(List<BackendHealth> before, List<BackendHealth> after, List<BackendCalls> seen) {
        Set<String> names = unwell(before);
        names.removeAll(unwell(after));
        seen.stream().filter(BackendCalls::answeredLastCall).forEach(calls -> names.remove(calls.backend()));
        return !names.isEmpty();
    }

    private static Set<String> unwell(List<BackendHealth> backends) {
        return backends.stream()
                .filter(backend -> backend.health() != Health.OK)
                .map(BackendHealth::backend)
                .collect(toCollection(HashSet::new));
    }

    /** The known figure stands until the true one is far from it, so that it is seldom written. */
    private static long usualMillis(BackendCalls calls, long known) {
        long seen = calls.usual().toMillis();
        if (!calls.hasAnswered() || (seen > known / 2 && seen < known + known / 2)) {
            return known;
        }
        return seen > QUICK_ANSWER.toMillis() ? seen : 0;
    }
}
