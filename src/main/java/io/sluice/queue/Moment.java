package io.sluice.queue;

import io.sluice.store.Micros;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * One moment on both clocks, to convert between them. The store's clock, in microseconds, is shared and durable. A
 * runner's, in nanoseconds, is monotonic and can be read without asking.
 */
public record Moment(long micros, long nanos) {
    /** A time that never comes, on either clock. It is stored as null. */
    public static final long NEVER = Long.MAX_VALUE;

    private static final long A_YEAR_IN_MICROS = 365L * 24 * 3_600 * 1_000_000;

    public long toMicros(long runnerNanos) {
        return micros + Math.ceilDiv(runnerNanos - nanos, 1_000);
    }

    public long toNanos(long storeMicros) {
        return storeMicros - micros > A_YEAR_IN_MICROS
                ? NEVER
                : nanos + Math.max(storeMicros - micros, -A_YEAR_IN_MICROS) * 1_000;
    }

    public static @Nullable Long orNull(long time) {
        return time == NEVER ? null : time;
    }

    static @Nullable Instant instant(@Nullable Long micros) {
        return micros == null || micros == NEVER ? null : Micros.toInstant(micros);
    }
}
