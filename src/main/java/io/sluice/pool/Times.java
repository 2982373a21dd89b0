package io.sluice.pool;

import io.sluice.store.Micros;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * One moment on both clocks, to convert between them. The store's clock, in microseconds, is shared and durable. A
 * runner's, in nanoseconds, is monotonic and can be read without asking.
 */
record Times(long micros, long nanos) {
    /** On either clock. It is stored as null. */
    static final long NEVER = Long.MAX_VALUE;

    private static final long A_YEAR_IN_MICROS = 365L * 24 * 3_600 * 1_000_000;

    long toMicros(long runnerNanos) {
        return micros + Math.ceilDiv(runnerNanos - nanos, 1_000);
    }

    long toNanos(long storeMicros) {
        return storeMicros - micros > A_YEAR_IN_MICROS
                ? NEVER
                : nanos + Math.max(storeMicros - micros, -A_YEAR_IN_MICROS) * 1_000;
    }

    static long orNever(@Nullable Long stored) {
        return stored == null ? NEVER : stored;
    }

    static @Nullable Long orNull(long time) {
        return time == NEVER ? null : time;
    }

    static @Nullable Instant instant(@Nullable Long micros) {
        return micros == null ? null : Micros.toInstant(micros);
    }
}
