package io.sluice.queue;

import io.sluice.common.ErrorCode;
import io.sluice.common.Problem;
import java.util.Objects;

/** Whether a pool takes more items. */
public final class Admission {
    private Admission() {}

    public static void require(PoolRow pool, NewBatch batch) {
        if (!Objects.equals(pool.settings.function(), batch.poolFunction())) {
            throw new Problem(
                    ErrorCode.POOL_CHANGED,
                    "The pool's function changed while this batch was being checked. Send it again.");
        }
        requireRoom(pool, batch.total(), batch.whenFull());
    }

    static void requireRoomToRetry(PoolRow pool, BatchRow batch, long items) {
        if (batch.function(pool) == null) {
            throw new Problem(
                    ErrorCode.POOL_CHANGED,
                    "The pool \"%s\" no longer has the function that this batch relies on.".formatted(pool.name));
        }
        requireRoom(pool, items, WhenFull.QUEUE);
    }

    private static void requireRoom(PoolRow pool, long items, WhenFull whenFull) {
        int limit = pool.settings.limit();
        long capacity = limit + pool.settings.queueCapacity();
        if (items > capacity) {
            throw Problem.tooLarge(
                    "%d items can never fit the pool \"%s\", whose limit and queueCapacity add up to %d. Split the batch."
                            .formatted(items, pool.name, capacity));
        }
        long needSlots = pool.queued + pool.running;
        if (whenFull == WhenFull.REJECT && items + needSlots > limit) {
            throw poolFull("The pool \"%s\" has %d slots and %d unfinished items, so %d more cannot start at once."
                    .formatted(pool.name, limit, needSlots, items));
        }
        if (items + pool.unfinished() > capacity) {
            throw new Problem(
                    ErrorCode.QUEUE_FULL,
                    "The pool \"%s\" holds %d unfinished items of at most %d, so %d more do not fit. Try again later."
                            .formatted(pool.name, pool.unfinished(), capacity, items));
        }
    }

    public static Problem poolFull(String cause) {
        return new Problem(ErrorCode.POOL_FULL, cause + " Try again later, or use whenFull: queue.");
    }
}
