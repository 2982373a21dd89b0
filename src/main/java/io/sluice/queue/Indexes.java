package io.sluice.queue;

import io.sluice.store.Sql;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** The items that a request names, in ascending order. All of them exist. */
public record Indexes(List<Integer> positions) {
    private static final int READ_AT_ONCE = 2_000;

    /** Up to {@code most} of them, from that position on. */
    List<Integer> from(int position, int most) {
        int found = Collections.binarySearch(positions, position);
        int start = found < 0 ? -found - 1 : found;
        return positions.subList(start, Math.min(positions.size(), start + most));
    }

    /** Those at or after that position that fit in one slice. */
    List<Integer> sliceFrom(int position, Sql sql, BatchRow batch) {
        List<Integer> next = from(position, SliceSize.ROWS);
        List<ItemPages.Found> items = ItemPages.at(sql, batch, next);
        return next.subList(
                0, SliceSize.fit(items, ItemPages.Found::bytes, SliceSize.BYTES).size());
    }

    /** The position to go on from once those are done, or {@code end} if none is left. */
    int after(List<Integer> done, int end) {
        return done.isEmpty() || done.getLast().equals(positions.getLast()) ? end : done.getLast() + 1;
    }

    /** Those at or after that position, in lists that are each quick to read. */
    List<List<Integer>> chunksFrom(int position) {
        List<List<Integer>> chunks = new ArrayList<>();
        for (var chunk = from(position, READ_AT_ONCE);
                !chunk.isEmpty();
                chunk = from(chunk.getLast() + 1, READ_AT_ONCE)) {
            chunks.add(chunk);
        }
        return chunks;
    }
}
