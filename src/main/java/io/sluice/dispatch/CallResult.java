package io.sluice.dispatch;

import io.sluice.function.Outcome;
import io.sluice.json.Json;

/** How a claim ended, with times on the runner's clock. */
record CallResult(Claim claim, String backend, Outcome outcome, long startedAt, long endedAt) {
    static CallResult of(Job job, Outcome outcome, long startedAt, long endedAt) {
        return new CallResult(job.claim(), job.backend(), job.claim().interpret(outcome), startedAt, endedAt);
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
