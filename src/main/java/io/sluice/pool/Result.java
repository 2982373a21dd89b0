package io.sluice.pool;

import io.sluice.function.Json;
import io.sluice.function.Outcome;

/** How a claim ended, with times on the runner's clock. */
record Result(Claim claim, Outcome outcome, long startedAt, long endedAt) {
    int bytes() {
        Json output = outcome.reply().output();
        return output == null ? 0 : output.bytes().length;
    }

    /** Whether its slot must cool down. */
    boolean lingers() {
        return outcome instanceof Outcome.MaybeApplied maybe && maybe.lingering() && claim.cooldown() > 0;
    }
}
