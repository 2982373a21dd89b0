package io.sluice.queue;

import io.sluice.common.Problem;
import io.sluice.common.Require;
import io.sluice.json.Json;
import org.jspecify.annotations.Nullable;

/** What an admin sets on a pool. */
public record PoolSettings(
        int limit,
        long queueCapacity,
        @Nullable Rate rate,
        @Nullable Json function,
        FileSettings file,
        KeySettings keys) {
    private static final int MAX_LIMIT = 10_000;
    public static final long DEFAULT_QUEUE_CAPACITY = 10_000_000;
    private static final long MAX_QUEUE_CAPACITY = 1_000_000_000_000L;

    public PoolSettings {
        Require.between("limit", limit, 1, MAX_LIMIT);
        if (queueCapacity < 0 || queueCapacity > MAX_QUEUE_CAPACITY) {
            throw Problem.badRequest("queueCapacity must be from 0 to " + MAX_QUEUE_CAPACITY + ".");
        }
    }

    @Nullable
    String rateText() {
        return rate == null ? null : rate.text();
    }

    /** The least time between the starts of two calls. */
    public long intervalNanos() {
        return rate == null ? 0 : rate.intervalNanos();
    }
}
