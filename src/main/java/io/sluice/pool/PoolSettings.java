package io.sluice.pool;

import io.sluice.function.Json;
import io.sluice.web.Problem;
import io.sluice.web.Require;
import org.jspecify.annotations.Nullable;

/** What an admin sets on a pool. */
record PoolSettings(
        int limit,
        long queueCapacity,
        @Nullable Rate rate,
        @Nullable Json function) {
    private static final int MAX_LIMIT = 10_000;
    static final long DEFAULT_QUEUE_CAPACITY = 10_000_000;
    private static final long MAX_QUEUE_CAPACITY = 1_000_000_000_000L;

    PoolSettings {
        Require.between("limit", limit, 1, MAX_LIMIT);
        if (queueCapacity < 0 || queueCapacity > MAX_QUEUE_CAPACITY) {
            throw Problem.badRequest("queueCapacity must be from 0 to " + MAX_QUEUE_CAPACITY + ".");
        }
    }

    /** The least time between the starts of two calls. */
    long intervalNanos() {
        return rate == null ? 0 : rate.intervalNanos();
    }
}
