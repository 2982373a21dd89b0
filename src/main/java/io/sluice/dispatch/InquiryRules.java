package io.sluice.dispatch;

import io.sluice.common.Backoff;
import io.sluice.dispatch.Finding.Answered;
import io.sluice.dispatch.Finding.AskAgain;
import io.sluice.dispatch.Finding.Concluded;
import io.sluice.function.Outcome;
import io.sluice.function.Task;
import io.sluice.function.run.Inquiring;
import io.sluice.function.run.Inquiry;
import io.sluice.queue.Moment;
import io.sluice.queue.Stage;
import io.sluice.store.Micros;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;

/**
 * When to ask about a confirming item, and what each answer means. It does no I/O.
 *
 * <p>A 404 can also come from a mistyped URL, or from a gateway that has lost its backend. So before an item is sent
 * again, three inquiries in a row must agree: it is not found, a payment that succeeded is, and it is still not found.
 */
final class InquiryRules {
    static final String NOTHING_TO_ASK_BY = "The backend cannot be asked, as the answer lacks what confirm asks by.";

    private static final double GROWTH = 1.5;
    private static final int LONGEST_INTERVAL_IN_FIRSTS = 60;
    private static final String NO_RECORD = "The backend has no record of the call, so it was not applied.";
    private static final String MAY_BE_STALE =
            "The inquiry says that it failed, but that may be an earlier attempt's failure.";
    private static final String NOTHING_FOUND =
            "The inquiry got 404, but does not find a payment that succeeded either. Check confirm.url.";
    private static final String NO_WITNESS =
            "The inquiry got 404. That counts only once it has found a payment with a reference like this one, and none has succeeded yet.";

    /** No payment system is known to cut a reference shorter than this. */
    private static final int SHORTEST_CUT = 16;

    private InquiryRules() {}

    /** A backend that answered with something to ask by has got the call, whatever it says later. */
    static boolean canShowAbsence(Inquiry inquiry) {
        return inquiry.schedule().notFoundAfter() != null && !inquiry.usesAnswer();
    }

    static boolean usesAnswer(Task function) {
        Inquiry inquiry = Inquiring.inquiryOf(function);
        return inquiry != null && inquiry.usesAnswer();
    }

    static long firstInquiryAt(Inquiry inquiry, long callEndedAt, long cooldownUntil) {
        Inquiry.Schedule schedule = inquiry.schedule();
        return Math.max(
                cooldownUntil, callEndedAt + Math.min(Micros.of(schedule.every()), Micros.of(schedule.giveUpAfter())));
    }

    /** A control question proves nothing once the pool has changed, since the function may now be another. */
    static Purpose purpose(Doubt doubt, long poolVersion) {
        return doubt.next() == Purpose.RECHECK && doubt.controlVersion() != poolVersion
                ? Purpose.CONTROL
                : doubt.next();
    }

    static Finding skipped(Doubt doubt, Inquiry inquiry, long now) {
        return later(doubt, inquiry, "Inquiries keep failing, so fewer are being sent.", true, now);
    }

    /**
     * Whether finding the witness shows that the item would be found too. A backend may fail on a slash, a dot or a
     * space in a reference, put it in capitals, or cut a long one. So each of the witness's values must be at least as
     * awkward as the item's.
     */
    static boolean vouchesFor(List<String> witness, List<String> item) {
        return IntStream.range(0, item.size())
                .allMatch(i -> isAsAwkward(
                        witness.get(i).replace("\"", ""), item.get(i).replace("\"", "")));
    }

    private static boolean isAsAwkward(String witness, String item) {
        return item.length() <= Math.max(SHORTEST_CUT, witness.length())
                && item.chars()
                        .allMatch(c -> isPlain(c)
                                || witness.indexOf(c) >= 0
                                || (Character.isLowerCase(c)
                                        && witness.chars().anyMatch(Character::isLowerCase)
                                        && c < 128));
    }

    private static boolean isPlain(int c) {
        return (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '-' || c == '_';
    }

    static Finding withoutWitness(Doubt doubt, Inquiry inquiry, long now) {
        return later(doubt, inquiry, NO_WITNESS, true, now);
    }

    static Finding after(Doubt doubt, Inquiry inquiry, Ending ending, int maxAttempts, long now) {
        Outcome outcome = ending.outcome();
        Purpose purpose = ending.claim().purpose();
        if (outcome instanceof Outcome.Withdrawn) {
            return atOnce(doubt.next());
        } else if (ending.isPresumed()) {
            return new AskAgain(Purpose.INQUIRY, now, null, false);
        }
        boolean notFound = outcome instanceof Outcome.Undecided
                && Objects.equals(outcome.reply().status(), 404);
        boolean decided = outcome instanceof Outcome.Succeeded || outcome instanceof Outcome.Refused;
        if (purpose == Purpose.CONTROL && decided) {
            return atOnce(Purpose.RECHECK);
        } else if (purpose == Purpose.CONTROL && notFound) {
            return later(doubt, inquiry, NOTHING_FOUND, true, now);
        } else if (decided) {
            return decision(doubt, inquiry, outcome);
        } else if (notFound && Objects.requireNonNull(ending.startedAt()) >= absenceCountsFrom(doubt, inquiry)) {
            return purpose == Purpose.RECHECK
                    ? new Concluded(
                            doubt.attempts() < maxAttempts && !doubt.wasRefused() ? Stage.DOUBTED : Stage.FAILED,
                            NO_RECORD)
                    : atOnce(Purpose.CONTROL);
        }
        return later(
                doubt,
                inquiry,
                "The last inquiry settled nothing. " + outcome.error(),
                !(outcome instanceof Outcome.NeverSent),
                now);
    }

    /**
     * An inquiry by the item's reference may show an old failure. One by the answer's id shows only the last attempt,
     * which says nothing of those before it.
     */
    private static Finding decision(Doubt doubt, Inquiry inquiry, Outcome outcome) {
        if (outcome instanceof Outcome.Succeeded) {
            return new Answered(Stage.SUCCEEDED, outcome.reply(), null);
        } else if (inquiry.usesAnswer() ? doubt.hasEarlierDoubt() : doubt.failedBefore()) {
            return new Answered(Stage.UNKNOWN, outcome.reply(), MAY_BE_STALE);
        }
        return new Answered(Stage.FAILED, outcome.reply(), outcome.error());
    }

    private static Finding atOnce(Purpose next) {
        return new AskAgain(next, Recorder.BEFORE_ALL_RETRIES, null, false);
    }

    private static Finding later(Doubt doubt, Inquiry inquiry, String error, boolean counts, long now) {
        if (now >= giveUpAt(doubt, inquiry)) {
            return new Concluded(Stage.UNKNOWN, "giveUpAfter has passed. " + error);
        }
        Duration every = inquiry.schedule().every();
        Duration wait =
                new Backoff(every, GROWTH, every.multipliedBy(LONGEST_INTERVAL_IN_FIRSTS)).after(doubt.inquiries() + 2);
        long absenceCounts = absenceCountsFrom(doubt, inquiry);
        long latest = Math.min(giveUpAt(doubt, inquiry), absenceCounts > now ? absenceCounts : Moment.NEVER);
        return new AskAgain(Purpose.INQUIRY, Math.min(now + Micros.of(wait), latest), error, counts);
    }

    private static long absenceCountsFrom(Doubt doubt, Inquiry inquiry) {
        return canShowAbsence(inquiry) && !doubt.isKnownToTheBackend()
                ? doubt.callEndedAt()
                        + Micros.of(Objects.requireNonNull(inquiry.schedule().notFoundAfter()))
                : Moment.NEVER;
    }

    private static long giveUpAt(Doubt doubt, Inquiry inquiry) {
        return doubt.callEndedAt() + Micros.of(inquiry.schedule().giveUpAfter());
    }
}
