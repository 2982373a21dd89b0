package io.sluice.dispatch;

import io.sluice.function.Outcome;
import io.sluice.function.Task;
import io.sluice.function.run.Inquiring;
import io.sluice.function.run.Inquiry;
import io.sluice.json.Json;

/** How a claim ended, with times on the runner's clock. */
record CallResult(Claim claim, Task function, Outcome outcome, long startedAt, long endedAt) {
    static CallResult of(Job job, Outcome outcome, long startedAt, long endedAt) {
        return new CallResult(job.claim(), job.function(), job.claim().interpret(outcome), startedAt, endedAt);
    }

    /** Whether the backend took the call in good order. A "pending" counts if the function can ask how it ends. */
    boolean wasAccepted() {
        return outcome instanceof Outcome.Succeeded
                || (Inquiring.inquiryOf(function) != null
                        && outcome.reply().is2xx()
                        && !(outcome instanceof Outcome.Refused)
                        && !Throttle.showsOverload(outcome));
    }

    /** Whether it leaves a doubt that neither a repeat nor an inquiry is sure to settle. */
    boolean mayCostAnUnknown() {
        Inquiry inquiry = Inquiring.inquiryOf(function);
        return claim.mayHaveApplied(outcome)
                && !claim.effect().repeatable()
                && (inquiry == null || !InquiryRules.canShowAbsence(inquiry));
    }

    /** How long the backend asked to be left alone, in nanoseconds. */
    long retryAfter() {
        return outcome instanceof Outcome.NotApplied refusal
                ? refusal.retryAfter().toNanos()
                : 0;
    }

    int bytes() {
        Json output = outcome.reply().output();
        return output == null ? 0 : output.bytes().length;
    }

    /** Whether its slot must cool down. */
    boolean needsCooldown() {
        return outcome instanceof Outcome.MaybeApplied maybe && maybe.needsCooldown() && claim.cooldown() > 0;
    }
}
