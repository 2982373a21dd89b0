package io.sluice.pool;

import io.sluice.web.Problem;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;

/** Whether a pool takes more items. */
final class Admission {
    private Admission() {}

    /** Null if it is let in. */
    static @Nullable Problem refusal(PoolRow pool, NewBatch batch) {
        if (!Objects.equals(pool.settings.function(), batch.poolFunction())) {
            return new Problem(
                    HttpStatus.CONFLICT,
                    "pool-changed",
                    "The pool's function changed while this batch was being checked. Send it again.");
        }
        return refusal(pool, batch.total(), batch.whenFull());
    }

    static void require(PoolRow pool, NewBatch batch) {
        throwIfAny(refusal(pool, batch));
    }

    static void requireRoomToRetry(PoolRow pool, BatchRow batch, long items) {
        if (batch.spec.function() == null && pool.settings.function() == null) {
            throw new Problem(
                    HttpStatus.CONFLICT,
                    "pool-changed",
                    "The pool \"%s\" no longer has the function that this batch relies on.".formatted(pool.name));
        }
        throwIfAny(refusal(pool, items, WhenFull.QUEUE));
    }

    private static @Nullable Problem refusal(PoolRow pool, long items, WhenFull whenFull) {
        int limit = pool.settings.limit();
        long capacity = limit + pool.settings.queueCapacity();
        if (items > capacity) {
            return Problem.tooLarge(
                    "%d items can never fit the pool \"%s\", whose limit and queueCapacity add up to %d. Split the batch."
                            .formatted(items, pool.name, capacity));
        }
        if (whenFull == WhenFull.REJECT && items + pool.unfinished() > limit) {
            return poolFull("The pool \"%s\" has %d slots and %d unfinished items, so %d more cannot start at once."
                    .formatted(pool.name, limit, pool.unfinished(), items));
        }
        if (items + pool.unfinished() > capacity) {
            return tryLater(
                    "queue-full",
                    "The pool \"%s\" holds %d unfinished items of at most %d, so %d more do not fit. Try again later."
                            .formatted(pool.name, pool.unfinished(), capacity, items));
        }
        return null;
    }

    private static void throwIfAny(@Nullable Problem refusal) {
        if (refusal != null) {
            throw refusal;
        }
    }

    static Problem poolFull(String cause) {
        return tryLater("pool-full", cause + " Try again later, or use whenFull: queue.");
    }

    private static Problem tryLater(String code, String detail) {
        return new Problem(HttpStatus.TOO_MANY_REQUESTS, code, detail).retryAfter(Duration.ofSeconds(1));
    }
}
