package io.sluice.pool;

import io.sluice.web.Problem;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A person's word on what became of some items.
 *
 * @param indexes they exist, and rise
 * @param from the state that the items are in: unknown, unless this corrects an earlier word or a 202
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
        if (from != ItemState.UNKNOWN && from != ItemState.SUCCEEDED && from != ItemState.FAILED) {
            throw Problem.badRequest("from must be the items' present state: unknown, succeeded or failed.");
        }
        if (retry && state != ItemState.FAILED) {
            throw Problem.badRequest(
                    "retry goes with \"state\": \"failed\". An item that succeeded is never sent again.");
        }
    }
}
