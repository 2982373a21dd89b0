package io.sluice.pool;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a runner brings to its next {@linkplain Steps step}. Times are on the runner's clock.
 *
 * @param held how many claims it has besides those of the results
 * @param unsent how many of those wait for a slot
 * @param lastClaim the number of the latest claim that it has heard of
 * @param unsure whether its last step may have committed without its hearing
 * @param version of the pool, when it last looked
 * @param lastStart when its last call started; null unless it already runs the pool
 * @param allowances for each backend that is being spared
 * @param hindrance why it wants no claims, if so
 */
record Plan(
        String pool,
        long replica,
        List<Result> results,
        int held,
        int unsent,
        long lastClaim,
        boolean unsure,
        long version,
        @Nullable Long lastStart,
        Map<String, Allowance> allowances,
        @Nullable WaitingOn hindrance) {

    /** About the most that a step reads of items, or writes of outputs, so that it stays short. */
    static final int MOST_BYTES = 2 << 20;

    /**
     * What a struggling backend may be sent.
     *
     * @param calls how many more just now
     * @param window how many at once; 0 while it is taken to be down
     */
    record Allowance(int calls, int window) {}
}
