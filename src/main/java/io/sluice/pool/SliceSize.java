package io.sluice.pool;

import java.time.Duration;
import java.util.function.IntFunction;

/** How many rows of some long work go in one transaction. Rows differ a thousandfold, so it goes by the time taken. */
final class SliceSize {
    private static final long TARGET_NANOS = Duration.ofMillis(5).toNanos();
    private static final int SMALLEST = 32;
    private static final int LARGEST = 4_096;

    private volatile int rows = 128;

    <T> T run(IntFunction<T> slice) {
        long started = System.nanoTime();
        T result = slice.apply(rows);
        rows = Math.clamp(System.nanoTime() - started > TARGET_NANOS ? rows / 2 : rows + rows / 4, SMALLEST, LARGEST);
        return result;
    }
}
