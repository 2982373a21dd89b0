package io.sluice.queue;

import java.util.List;
import java.util.function.ToIntFunction;

/**
 * How much of some long work goes in one transaction: so many rows, and so many bytes of items and outputs. Timing the
 * last slice would say nothing of the next, whose rows may be a thousand times as large.
 */
final class SliceSize {
    static final int ROWS = 500;
    static final int BYTES = 1 << 20;

    private SliceSize() {}

    /** As many rows from the start as fit in about that many bytes, and always at least the first. */
    static <T> List<T> fit(List<T> rows, ToIntFunction<T> size, int mostBytes) {
        int taken = 0;
        for (int bytes = 0; taken < rows.size() && bytes < mostBytes; taken++) {
            bytes += size.applyAsInt(rows.get(taken));
        }
        return rows.subList(0, taken);
    }
}
