package io.sluice.pool;

import io.sluice.function.Outcome;
import io.sluice.function.Terms;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The stored right to send one item once. It holds all that another replica needs in order to clear up after a crash.
 *
 * @param number with the item, names the claim; never used again
 * @param attemptBase attempts made before the last manual retry
 * @param inDoubt whether an earlier attempt may have been applied
 * @param deadline by when the call will have ended, on the store's clock
 */
record Claim(
        long item,
        long number,
        long claimant,
        int attempt,
        int attemptBase,
        boolean inDoubt,
        Terms.Effect effect,
        long deadline,
        long cooldown,
        @Nullable String lockKey) {

    /**
     * A call starts within this time of its claim or not at all. So whoever changes the terms knows, without hearing
     * from the runner, when the last call under the old ones has started.
     */
    static final Duration SHELF_LIFE = Duration.ofSeconds(1);

    /** A replica that has lost its lease lets its calls go on for this long, and then aborts them. */
    static final Duration GRACE = Duration.ofSeconds(30);

    long batch() {
        return ItemIds.batch(item);
    }

    boolean mayHaveApplied(Outcome outcome) {
        return outcome instanceof Outcome.MaybeApplied && effect.applies();
    }

    String lockLease() {
        return item + ":" + number;
    }
}
