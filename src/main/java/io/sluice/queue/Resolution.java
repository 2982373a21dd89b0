package io.sluice.queue;

import io.sluice.common.Problem;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a person says has become of some items.
 *
 * @param indexes in rising order, and all within the batch
 * @param from the items' present state: unknown or confirming, unless this corrects an earlier resolution or a 202
 * @param retry whether they are queued again in the same commit, and so keep their place among their lock key's items
 */
public record Resolution(
        List<Integer> indexes,
        ItemState from,
        ItemState state,
        @Nullable String note,
        boolean retry) {
    public Resolution {
        if (state != ItemState.SUCCEEDED && state != ItemState.FAILED) {
            throw Problem.badRequest("state must be succeeded or failed.");
        }
        if (from == ItemState.QUEUED || from == ItemState.RUNNING || from == ItemState.CANCELLED) {
            throw Problem.badRequest(
                    "from must be the items' present state: unknown, confirming, succeeded or failed.");
        }
        if (retry && state != ItemState.FAILED) {
            throw Problem.badRequest(
                    "retry goes with \"state\": \"failed\". An item that succeeded is never sent again.");
        }
    }

    /** Whether it changes items that have ended, and does not just settle a doubt. */
    boolean corrects() {
        return from == ItemState.SUCCEEDED || from == ItemState.FAILED;
    }
}
